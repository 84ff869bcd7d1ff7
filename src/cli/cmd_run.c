/* compile, run, benchmark and resume. */
#include <stdio.h>
#include <string.h>

#include "base/fs.h"
#include "base/notice.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/last_compile.h"
#include "cli/options.h"
#include "cli/targets.h"
#include "plan/search.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/quantity.h"
#include "report/terminal.h"
#include "run/pipeline.h"
#include "run/revisions/revisions.h"
#include "run/search/search.h"
#include "run/target/dispatch.h"
#include "store/edit.h"

static SessionOptions session_options(const Invocation *call)
{
    return (SessionOptions){
        .consent = json_yes(call->options, "trust"),
        .dry_run = json_yes(call->options, "dry_run") || json_get(call->options, "save_plan"),
        .compile_only = text_equal(call->command->name, "compile"),
        .overwrite_references = json_yes(call->options, "overwrite_reference_output"),
        .forced = json_yes(call->options, "force"),
        .jobs = json_int(call->options, "jobs", 0)};
}

/* The flags are the plan. */
static cJSON *plan_from_flags(const Invocation *call, const char *program)
{
    cJSON *document = cJSON_CreateObject();

    json_set_text(document, "program",
                  text_after(program, "program:") ? text_after(program, "program:") : program);
    JSON_EACH (option, call->options) {
        if (plan_has_key(option->string) && !json_get(document, option->string))
            json_set_copy(document, option->string, option);
    }
    return document;
}

static Plan *read_plan(const Invocation *call, cJSON *document, const char *origin,
                       const cJSON *targets, GError **err)
{
    bool has_command = json_get(document, "program") || json_get(document, "cmd") ||
                       json_at(document, "vary", "cmd", NULL);

    json_set_text(document, has_command ? "args" : "cmd", call->rest);
    if (targets && json_yes(call->options, "overwrite_reference_output")) {
        error_set(err, CKX_USAGE,
                  "a --target sends no outputs back, so it cannot overwrite a reference");
        return NULL;
    }

    Plan *plan =
        plan_for_targets(targets, document, err) ? plan_parse(document, origin, err) : NULL;
    if (!plan && !origin && err)
        (*err)->code = CKX_USAGE;
    return plan;
}

static Session *open_session(const Invocation *call, Plan *plan, GError **err)
{
    return plan ? session_new(call->store, plan, session_options(call), NULL, NULL, err) : NULL;
}

static cJSON *describe(Session *session, GError **err)
{
    return plan_is_staged(session->plan->document) ? search_describe(session, err)
                                                   : pipeline_describe(session, err);
}

bool show_outline(Invocation *call, Session *session, GError **err)
{
    cJSON *outline = describe(session, err);

    if (!outline)
        return false;
    print_outline(call->text, outline, output_width());
    take_result(call, outline);
    return true;
}

static bool save_plan(Invocation *call, Session *session, GError **err)
{
    g_autoptr(Cid) cid = cid_new(json_text(call->options, "record_repo"), "experiment",
                                 json_text(call->options, "save_plan"));
    g_autoptr(cJSON) outline = alias_check(cid->entry, err) ? describe(session, err) : NULL,
                     meta = cJSON_CreateObject();
    g_auto(GStrv) tags = json_words(json_get(call->options, "tags"));

    meta_add_tags(meta, AS_WORDS(tags));
    json_set_copy(meta, "plan", session->plan->document);

    g_autoptr(Entry) entry = outline ? store_add(call->store, cid, meta, NULL, err) : NULL;
    if (!entry)
        return false;

    g_autofree char *path = entry_meta_path(entry), *name = entry_cid(entry);
    json_set_text(call->result, "experiment", name);
    entry_identify(entry, call->result);
    say(call, "Saved the plan in %s", path);
    say(call, "Run it with: ckx run experiment:%s", entry->name);
    return true;
}

static char *topic_of(const Session *session)
{
    const Workload *first = session->workloads->pdata[0];
    g_auto(GStrv) words = text_split(first->text, " \t");
    return session->program ? g_strdup(session->program->entry->name)
                            : g_path_get_basename(words[0]);
}

bool present_finished(Invocation *call, cJSON *findings, GError *cut_short, GError **err)
{
    bool good = findings && present_findings(call, findings, true, cut_short ? NULL : err);

    if (cut_short)
        g_propagate_error(err, cut_short);
    return good && !cut_short;
}

bool is_recorded(const Invocation *call)
{
    return !json_yes(call->options, "no_record") &&
           !(json_get(call->options, "record") && !json_yes(call->options, "record"));
}

static bool benchmark(Invocation *call, cJSON *document, Entry *saved, GError **err)
{
    g_auto(GStrv) given = json_words(json_get(call->options, "tags"));
    g_autofree char *origin = saved ? entry_meta_path(saved) : NULL;
    Destination destination = {json_text(call->options, "record_repo"),
                               json_text(call->options, "record_uoa"), NULL, AS_WORDS(given)};
    bool recorded = is_recorded(call);
    g_autoptr(cJSON) targets = NULL;
    GError *cut_short = NULL;

    if (!read_targets(call, &targets, err))
        return false;
    if (!recorded && (destination.name || destination.repo))
        return fail_usage(err, "--no_record contradicts --record_uoa and --record_repo");
    if (recorded && !json_yes(call->options, "dry_run") &&
        !destination_check(call->store, &destination, err))
        return false;
    if (!bisect_check(call, document, err) ||
        !revisions_pin(document, json_get(call->options, "save_plan"), err))
        return false;

    Plan *plan = read_plan(call, document, origin, targets, err);
    destination.topic = saved ? saved->name : NULL;
    if (plan && targets && !json_yes(call->options, "dry_run"))
        return benchmark_on_targets(call, targets, plan, &destination, err);

    g_autoptr(Session) session = open_session(call, plan, err);
    if (!session)
        return false;
    if (session->options.dry_run)
        return json_get(call->options, "save_plan") ? save_plan(call, session, err)
                                                    : show_outline(call, session, err);

    g_autofree char *topic = saved ? g_strdup(saved->name) : topic_of(session);
    destination.topic = topic;

    cJSON *findings = (plan_is_staged(session->plan->document) ? search_run : pipeline_benchmark)(
        session, recorded ? &destination : NULL, &cut_short);
    return present_finished(call, findings, cut_short, err);
}

static bool run_saved_plan(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry =
        store_find_in(call->store, "experiment", call->operands->pdata[0], err);

    if (!entry || !entry_meta(entry, err))
        return false;
    if (!cJSON_IsObject(json_get(entry->meta, "plan")))
        return fail(err,
                    "experiment:%s has no \"plan\" object in its meta.json; `ckx benchmark ... "
                    "--save_plan=NAME` writes one",
                    entry->name);
    if (!json_yes(call->options, "dry_run") &&
        !entry_check_trust(entry, json_yes(call->options, "trust"), err))
        return false;

    g_autoptr(cJSON) document = json_copy(json_get(entry->meta, "plan")),
                     flags = plan_from_flags(call, NULL);
    if (!plan_override(document, flags, err))
        return false;
    return benchmark(call, document, entry, err);
}

static bool names_experiment(const Invocation *call)
{
    g_autoptr(Cid) cid = call->operands->len ? operand_cid(call, 0, NULL) : NULL;
    return cid && text_equal(cid->module, "experiment");
}

static bool cmd_benchmark(Invocation *call, GError **err)
{
    const char *program = call->operands->len ? call->operands->pdata[0] : NULL;

    if (!translate_ck_options(call->options, err))
        return false;
    if (names_experiment(call))
        return run_saved_plan(call, err);
    if (program && !strchr(program, ':'))
        return fail_usage(err, "write program:NAME for an entry, or --cmd='%s' for a command",
                          program);

    g_autoptr(cJSON) document = plan_from_flags(call, program);
    return benchmark(call, document, NULL, err);
}

static Plan *read_single(const Invocation *call, const cJSON *targets, GError **err)
{
    static const char *const meaningful[] = {
        "cmd_key", "flags",   "lflags",  "device",     "dry_run", "env",      "deps",
        "build",   "prepare", "timeout", "seed",       "cpus",    "counters", "trust",
        "out",     "quiet",   "target",  "ssh_config", NULL};
    g_autoptr(cJSON) document = plan_from_flags(call, call->operands->pdata[0]);

    JSON_EACH (option, call->options) {
        if (!g_strv_contains(meaningful, option->string) && !is_ck_option(option->string) &&
            !text_after(option->string, "dataset_")) {
            error_set(
                err, CKX_USAGE,
                "`ckx run program:` runs once and records nothing; --%s belongs to `ckx benchmark`",
                option->string);
            return NULL;
        }
    }
    json_set_number(document, "repetitions", 1);
    return read_plan(call, document, NULL, targets, err);
}

static bool cmd_compile(Invocation *call, GError **err)
{
    /* What is compiled is the same for every command, so there is no need to ask for one. */
    g_autoptr(Entry) entry = store_find_in(call->store, "program", call->operands->pdata[0], err);
    const cJSON *meta = entry ? entry_meta(entry, err) : NULL,
                *first = json_first(json_get(meta, "run_cmds"));

    if (!meta || !translate_ck_options(call->options, err))
        return false;
    if (first && !json_get(call->options, "cmd_key") && !json_get(meta, "default_cmd_key"))
        json_set_text(call->options, "cmd_key", first->string);

    g_autoptr(Session) session = open_session(call, read_single(call, NULL, err), err);
    if (session && session->options.dry_run)
        return show_outline(call, session, err);

    cJSON *result = session ? pipeline_compile(session, err) : NULL;
    if (!result)
        return false;
    if (!json_yes(result, "compiled"))
        notice(program_is_compiled(session->program) ? "program:%s is up to date"
                                                     : "program:%s needs no compiling",
               entry->name);
    if (json_get(call->options, "env"))
        notice("If the build reads those variables, give `ckx run` the same --env");
    if (json_get(result, "binary"))
        say(call, "%s", json_text(result, "binary"));
    take_result(call, result);
    return last_compile_remember(entry, call->options, err);
}

static void report_run(const cJSON *result)
{
    g_autofree char *time =
        format_quantity(json_number(json_get(result, "metrics"), "execution_time"), "s");
    g_autofree char *device =
        json_get(result, "device") ? phrase_device(json_get(result, "device")) : NULL;

    /* A program whose entry sends its output to files is shown them afterwards. */
    fputs(json_text_or(result, "stdout", ""), stdout);
    fputs(json_text_or(result, "stderr", ""), stderr);
    fflush(stdout);
    if (text_equal(json_text(result, "status"), "ok"))
        notice("Ran in %s%s%s. Its working folder is kept in %s", time, device ? " on " : "",
               device ? device : "", json_text_or(result, "directory", "the cache"));
}

static bool cmd_run(Invocation *call, GError **err)
{
    if (!translate_ck_options(call->options, err))
        return false;
    if (names_experiment(call))
        return run_saved_plan(call, err);

    g_autoptr(Entry) entry = store_find_in(call->store, "program", call->operands->pdata[0], NULL);
    if (entry)
        last_compile_recall(entry, call->options);

    g_autoptr(cJSON) targets = NULL;
    Plan *plan = read_targets(call, &targets, err) ? read_single(call, targets, err) : NULL;
    bool elsewhere = plan && targets && !json_yes(call->options, "dry_run");
    g_autofree char *name = g_strdup(plan ? plan->program : NULL);
    g_autoptr(Session) session = elsewhere ? NULL : open_session(call, plan, err);
    if (session && session->options.dry_run)
        return show_outline(call, session, err);

    cJSON *result = elsewhere ? run_once_on_target(call, targets, plan, err)
                    : session ? pipeline_run_once(session, call->json, err)
                              : NULL;
    if (!result)
        return false;
    if (!call->json)
        report_run(result);
    take_result(call, result);
    return text_equal(json_text(call->result, "status"), "ok") ||
           fail(err, "program:%s: %s", session ? session->program->entry->name : name,
                json_text_or(call->result, "reason", "failed"));
}

static Entry *latest_unfinished(const Store *store, GError **err)
{
    g_autoptr(Cid) cid = cid_new("local", "experiment", NULL);
    g_autoptr(GPtrArray) entries = store_list(store, cid, NULL);
    g_autofree char *latest = NULL;
    guint chosen = 0;

    for (guint i = 0; i < entries->len; i++) {
        g_autoptr(GPtrArray) dirs = experiment_recordings(entries->pdata[i]);
        for (guint d = 0; d < dirs->len; d++) {
            const char *id = strrchr(dirs->pdata[d], '/') + 1;
            if (g_strcmp0(id, latest) > 0 &&
                (!recording_is_finished(dirs->pdata[d]) ||
                 (d + 1 == dirs->len && search_is_unfinished(entries->pdata[i])))) {
                g_free(latest);
                latest = g_strdup(id);
                chosen = i;
            }
        }
    }

    Entry *dispatched = dispatch_latest_experiment(store, latest);
    if (dispatched)
        return dispatched;
    if (!latest)
        error_set(err, CKX_NOT_FOUND, "no experiment in the local repo is unfinished");
    return latest ? g_ptr_array_steal_index(entries, chosen) : NULL;
}

static bool cmd_resume(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry = call->operands->len ? store_find_in(call->store, "experiment",
                                                                 call->operands->pdata[0], err)
                                                 : latest_unfinished(call->store, err);
    GError *cut_short = NULL;

    if (!entry)
        return false;
    if (has_work_on_targets(entry))
        return resume_on_targets(call, entry, err);

    cJSON *findings = (search_is_unfinished(entry) ? search_resume : pipeline_resume)(
        entry, session_options(call), &cut_short);
    return present_finished(call, findings, cut_short, err);
}

static const OptionGroup resume_options = {
    "Resuming",
    OPTIONS({"force", OPT_FLAG, NULL, "Go on although a file that the command names has changed."},
            {"detach", OPT_FLAG, NULL, "Submit what Slurm still has to run, and do not wait."}),
};

const Command benchmark_command = {
    .name = "benchmark",
    .operands = "[program:NAME] [-- ARGUMENTS]",
    .summary = "Build, time and compare a program's variants, or any commands",
    .description = "Builds every variant, runs them in shuffled rounds, records each run, and "
                   "says what differs "
                   "and how surely. Words after -- are added to the command, or are the command "
                   "if there is no other.",
    .example = "ckx benchmark program:caffe --repetitions=3\n"
               "ckx benchmark --cmd='gzip -{level} -c data' --vary=level=1,6,9",
    .most_operands = 1,
    .modules = "program",
    .executes = true,
    .groups = PLAN_GROUPS,
    .run = cmd_benchmark,
};

const Command run_command = {
    .name = "run",
    .operands = "program:NAME | experiment:NAME [-- ARGUMENTS]",
    .summary = "Run a program once, or carry out a saved plan",
    .description = "A program is built if need be and run once, with its output shown and nothing "
                   "recorded. An "
                   "experiment's plan is carried out as by benchmark, and flags override it.",
    .example = "ckx run program:caffe --cmd_key=time_gpu",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "program,experiment",
    .executes = true,
    .groups = PLAN_GROUPS,
    .run = cmd_run,
};

const Command compile_command = {
    .name = "compile",
    .operands = "program:NAME",
    .summary = "Build a program into the cache",
    .description = "Resolves the program's dependencies and compiles it, unless the cache has a "
                   "current build. Prints the binary's path. A later `run` with no build options "
                   "takes these.",
    .example = "ckx compile program:caffe --flags=-O3",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "program",
    .executes = true,
    .groups = GROUPS(&program_options, &dependency_options, &trust_options, &ck_build_options,
                     &ck_spare_options),
    .run = cmd_compile,
};

const Command resume_command = {
    .name = "resume",
    .operands = "[experiment:NAME]",
    .summary = "Complete an interrupted experiment",
    .description = "Makes the runs that are still missing, in the planned order. With no name, it "
                   "takes the latest unfinished experiment of the local repo.",
    .most_operands = 1,
    .modules = "experiment",
    .executes = true,
    .groups = GROUPS(&resume_options, &trust_options),
    .run = cmd_resume,
};
