/* compile and run. */
#include <stdio.h>

#include "base/notice.h"
#include "base/text.h"
#include "cli/cmd_benchmark.h"
#include "cli/cmd_targets.h"
#include "cli/last_compile.h"
#include "cli/options.h"
#include "cli/planning.h"
#include "plan/override.h"
#include "report/quantity.h"
#include "run/once.h"
#include "store/find.h"

static Plan *read_single(const Invocation *call, const GPtrArray *targets, GError **err)
{
    static const char *const meaningful[] = {
        "cmd_key", "flags",      "lflags",        "device",     "dry_run", "env",      "deps",
        "build",   "prepare",    "timeout",       "seed",       "cpus",    "counters", "trust",
        "out",     "quiet",      "target",        "ssh_config", "stdin",   "cold",     "serve",
        "ready",   "serve_cpus", "ready_timeout", NULL};
    g_autoptr(cJSON) document = plan_from_options(call->options, call->operands->pdata[0]);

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
    return plan_of_call(call, document, NULL, targets, err);
}

static bool cmd_compile(Invocation *call, GError **err)
{
    /* What is compiled is the same for every command, so there is no need to ask for one. */
    g_autoptr(Entry) entry = operand_in(call, "program", err);
    const cJSON *meta = entry ? entry_meta(entry, err) : NULL,
                *first = json_first(json_get(meta, "run_cmds"));

    if (!meta)
        return false;
    if (first && !json_get(call->options, "cmd_key") && !json_get(meta, "default_cmd_key"))
        json_set_text(call->options, "cmd_key", first->string);

    g_autoptr(Session) session = open_session(call, read_single(call, NULL, err), err);
    if (session && session->options.dry_run)
        return show_outline(call, session, err);

    Compiled *result = session ? compile_once(session, err) : NULL;
    if (!result)
        return false;
    if (!result->compiled)
        notice(program_is_compiled(session->program) ? "program:%s is up to date"
                                                     : "program:%s needs no compiling",
               entry->name);
    if (session->plan->env)
        notice("If the build reads those variables, give `ckx run` the same --env");
    if (result->binary)
        say(call, "%s", result->binary);
    set_result(call, &compiled_type, result);
    return last_compile_remember(entry, call->options, err);
}

static void report_run(const SingleRun *result)
{
    g_autofree char *time =
        format_quantity(json_number(result->run.metrics, "execution_time"), "s");
    g_autofree char *device = result->device ? device_label(result->device) : NULL;

    /* A program whose entry sends its output to files is shown them afterwards. */
    fputs(result->out ? result->out : "", stdout);
    fputs(result->err ? result->err : "", stderr);
    fflush(stdout);
    if (result->run.status == ROW_OK)
        notice("Ran in %s%s%s. Its working folder is kept in %s", time, device ? " on " : "",
               device ? device : "", result->directory ? result->directory : "the cache");
}

static bool cmd_run(Invocation *call, GError **err)
{
    if (names_experiment(call))
        return run_saved_plan(call, err);

    g_autoptr(Entry) entry = operand_in(call, "program", NULL);
    if (entry)
        last_compile_recall(entry, call->options);

    g_autoptr(GPtrArray) targets = NULL;
    Plan *plan = targets_read(call, &targets, err) ? read_single(call, targets, err) : NULL;
    bool elsewhere = plan && targets && !call->dry_run;
    g_autofree char *name = g_strdup(plan ? plan->program : NULL);
    g_autoptr(Session) session = elsewhere ? NULL : open_session(call, plan, err);
    if (session && session->options.dry_run)
        return show_outline(call, session, err);

    SingleRun *result = elsewhere ? targets_run_once(call, targets, plan, err)
                        : session ? run_once(session, call->json, err)
                                  : NULL;
    if (!result)
        return false;
    if (!call->json)
        report_run(result);
    set_result(call, &single_run_type, result);
    return result->run.status == ROW_OK ||
           fail(err, "program:%s: %s", session ? session->program->entry->name : name,
                result->run.reason ? result->run.reason : "failed");
}

const Command run_command = {
    .name = "run",
    .operands = "program:NAME | experiment:NAME [-- ARGUMENTS]",
    .summary = "Run a program once, or carry out a saved plan",
    .description = "A program is built if need be and run once, with its output shown and nothing "
                   "recorded. An experiment's plan is carried out as by benchmark, and flags "
                   "override it.",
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
                     &ck_spare_options, &ck_keep_option),
    .run = cmd_compile,
};
