#include "cli/cmd_benchmark.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"
#include "bundle/revisions.h"
#include "cli/given_secrets.h"
#include "cli/present.h"
#include "plan/override.h"
#include "run/pipeline.h"
#include "search/search.h"
#include "secret/secrets.h"
#include "store/edit.h"

Plan *plan_of_call(const Invocation *call, cJSON *document, const char *origin,
                   const GPtrArray *targets, GError **err)
{
    plan_add_words(document, call->rest);
    if (targets && session_options(call).overwrite_references) {
        error_set(err, CKX_USAGE,
                  "a --target sends no outputs back, so it cannot overwrite a reference");
        return NULL;
    }

    conceal_plan(secrets(), document);

    Plan *plan =
        targets_add_to_plan(targets, document, err) ? plan_parse(document, origin, err) : NULL;
    if (!plan && !origin && err)
        (*err)->code = CKX_USAGE;
    return plan;
}

static bool save_plan(Invocation *call, Session *session, const char *name, GError **err)
{
    Destination destination = destination_of(call, NULL);
    g_autoptr(Cid) cid = cid_new(destination.repo, "experiment", name);
    g_autoptr(Outline) outline =
        alias_check(cid->entry, err) ? outline_session(session, err) : NULL;
    g_autoptr(cJSON) meta = cJSON_CreateObject();

    json_set_copy(meta, "plan", session->plan->document);
    meta_add_tags(meta, destination.tags);

    g_autoptr(Entry) entry = outline ? store_add(call->store, cid, meta, NULL, err) : NULL;
    if (!entry)
        return false;

    g_autofree char *path = entry_meta_path(entry), *saved = entry_cid(entry);
    json_set_text(call->result, "experiment", saved);
    entry_identify(entry, call->result);
    say(call, "Saved the plan in %s", path);
    say(call, "Run it with: ckx run experiment:%s", shell_quoted(entry->name));
    return true;
}

static char *topic_of(const Session *session)
{
    const Workload *first = session->workloads->pdata[0];
    g_auto(GStrv) words = text_split(first->text, " \t");
    return session->program ? g_strdup(session->program->entry->name)
                            : g_path_get_basename(words[0]);
}

static bool check_bisect(const Invocation *call, const cJSON *document, GError **err)
{
    g_autoptr(Plan) plan = call->bisect ? plan_read(document) : NULL;
    return !plan || plan->gate ||
           fail_usage(err, "--bisect needs --gate=PERCENT, which says what is bad");
}

static bool benchmark(Invocation *call, cJSON *document, Entry *saved, GError **err)
{
    /* First, since labels may repeat its secrets, and targets have others by their names. */
    conceal_plan(secrets(), document);
    if (!conceal_labels(call, err))
        return false;

    const VariantArgs *args = options_of(call, &variant_options);
    g_autofree char *origin = saved ? entry_meta_path(saved) : NULL;
    Destination destination = destination_of(call, NULL);
    g_autoptr(GPtrArray) targets = NULL;
    GError *cut_short = NULL;

    if (!targets_read(call, &targets, err) || !check_destination(call, &destination, err) ||
        !check_bisect(call, document, err) ||
        !revisions_pin(document, call->store, ".", args->save_plan, err))
        return false;

    Plan *plan = plan_of_call(call, document, origin, targets, err);
    if (plan && !saved && is_recorded(call) && !call->dry_run)
        tell_of_secrets(plan->document);
    destination.topic = saved ? saved->name : NULL;
    if (plan && targets && !call->dry_run)
        return targets_benchmark(call, targets, plan, &destination, err);

    g_autoptr(Session) session = open_session(call, plan, err);
    if (!session)
        return false;
    if (session->options.dry_run)
        return args->save_plan ? save_plan(call, session, args->save_plan, err)
                               : show_outline(call, session, err);

    g_autofree char *topic = saved ? g_strdup(saved->name) : topic_of(session);
    destination.topic = topic;

    Findings *findings = (session->plan->staged ? search_start : pipeline_run)(
        session, is_recorded(call) ? &destination : NULL, &cut_short);
    return present_outcome(call, findings, cut_short, err);
}

bool run_saved_plan(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry = operand_in(call, "experiment", err);

    if (!entry || !entry_meta(entry, err))
        return false;

    const cJSON *saved = json_get(entry->meta, "plan");
    if (!cJSON_IsObject(saved))
        return fail(err,
                    "experiment:%s has no \"plan\" object in its meta.json; `ckx benchmark ... "
                    "--save_plan=NAME` writes one",
                    entry->name);
    if (!call->dry_run && !entry_check_trust(entry, call->trust, err))
        return false;

    take_supplied_secrets(call, saved);

    g_autoptr(cJSON) document = json_copy(saved), flags = plan_from_options(call->options, NULL);
    g_autofree char *origin = entry_meta_path(entry);
    if (!plan_nest_dotted_keys(document, origin, err) || !plan_override(document, flags, err))
        return false;
    return benchmark(call, document, entry, err);
}

static bool cmd_benchmark(Invocation *call, GError **err)
{
    const char *program = first_operand(call);

    if (names_experiment(call))
        return run_saved_plan(call, err);
    if (program && !strchr(program, ':') && g_str_has_suffix(program, ".c"))
        return fail_usage(err, "first make it a program: ckx add program:NAME --source=%s",
                          shell_quoted(program));

    g_autofree char *always_quoted = program ? g_shell_quote(program) : NULL;
    if (program && !strchr(program, ':'))
        return fail_usage(err, "write program:NAME for an entry, or --cmd=%s for a command",
                          always_quoted);

    take_secrets_typed(call);

    g_autoptr(cJSON) document = plan_from_options(call->options, program);
    return benchmark(call, document, NULL, err);
}

const Command benchmark_command = {
    .name = "benchmark",
    .operands = "[program:NAME] [-- ARGUMENTS]",
    .summary = "Build, time and compare a program's variants, or any commands",
    .description = "Builds every variant, runs them in shuffled rounds, records each run, and "
                   "says what differs and how surely. Words after -- are added to the command, or "
                   "are the command if there is no other.",
    .example = "ckx benchmark program:caffe --repetitions=3\n"
               "ckx benchmark --cmd='gzip -{level} -c data' --vary=level=1,6,9",
    .most_operands = 1,
    .modules = "program",
    .executes = true,
    .groups = PLAN_GROUPS,
    .run = cmd_benchmark,
};
