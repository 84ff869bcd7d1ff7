#include "cli/cmd_targets.h"

#include "cli/planning.h"
#include "cli/targets.h"

#include <math.h>

#include "base/interrupt.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "bundle/bundle.h"
#include "bundle/gather.h"
#include "cli/options.h"
#include "plan/search.h"
#include "secret/secrets.h"
#include "store/lookup.h"
#include "target/control.h"
#include "target/drive.h"
#include "target/launch.h"
#include "target/serve.h"
#include "target/slurm.h"
#include "upkeep/gc.h"

#define PARTS_LISTED 20

const OptionGroup target_options = {
    "Other machines",
    OPTIONS({"target", OPT_LIST, "WHERE",
             "Run on local, ssh://[USER@]HOST[:PORT], slurm or slurm:PARTITION. Repeat it to make "
             "`target` a factor. After commas come NAME=VALUE for that target's variables, "
             "as=NAME, and ckx=PATH for the program there."},
            {"ssh_config", OPT_TEXT, "FILE", "Give ssh this configuration instead of your own."},
            {"account", OPT_TEXT, "ACCOUNT", "Charge Slurm's tasks to this account."},
            {"time", OPT_TEXT, "LIMIT", "Limit each task, in Slurm's form: 30, 2:00:00 or 1-0."},
            {"exclusive", OPT_FLAG, NULL,
             "Give each task a whole node: the default, unless --sbatch gives a CPU count."},
            {"sbatch", OPT_LIST, "OPTION", "Pass an option to sbatch: --sbatch=--gres=gpu:1."},
            {"task_size", OPT_NUMBER, "N", "Give each task about N variants."},
            {"detach", OPT_FLAG, NULL, "Return once Slurm has the tasks; `ckx resume` waits."}),
};

static bool check_flags_apply(const cJSON *options, const cJSON *targets, GError **err)
{
    for (const char *const *flag =
             WORDS("account", "time", "exclusive", "sbatch", "task_size", "detach");
         *flag; flag++) {
        if (json_get(options, *flag) && !targets_have(targets, TARGET_SLURM))
            return fail_usage(err, "--%s goes with --target=slurm", *flag);
    }
    if (json_get(options, "ssh_config") && !targets_have(targets, TARGET_SSH))
        return fail_usage(err, "--ssh_config goes with --target=ssh://HOST");
    if (json_yes(options, "detach") &&
        (targets_have(targets, TARGET_SSH) || targets_have(targets, TARGET_LOCAL)))
        return fail_usage(err, "--detach needs every target to be Slurm; the others run only while "
                               "ckx does");
    if (json_yes(options, "detach") && json_yes(options, "bisect"))
        return fail_usage(err, "--bisect must wait for the gate, so it does not go with --detach");

    double size = json_number(options, "task_size");
    if (!isnan(size) && (size < 1 || size > PLAN_MAX_VARIANTS || size != floor(size)))
        return fail_usage(err, "--task_size must be a whole number from 1 to %d",
                          PLAN_MAX_VARIANTS);
    JSON_EACH (option, json_get(options, "sbatch")) {
        if (!text_after(option->valuestring, "--"))
            return fail_usage(err, "write --sbatch=--OPTION=VALUE, with sbatch's long option");
    }
    return true;
}

bool read_targets(const Invocation *call, cJSON **targets, GError **err)
{
    const cJSON *options = call->options;
    g_autoptr(cJSON) given = targets_parse(json_get(options, "target"), err);

    if (!given || !check_flags_apply(options, given, err))
        return false;
    if (!targets_are_a_factor(given) && target_kind(json_first(given)) == TARGET_LOCAL)
        return true;
    if (json_get(options, "save_plan"))
        return fail_usage(err, "a plan does not say where it runs; give --target to `ckx run`");
    if (!is_recorded(call))
        return fail_usage(err, "--no_record does not go with --target, since runs come home in "
                               "their record");
    conceal_record(secrets(), given);
    *targets = g_steal_pointer(&given);
    return true;
}

bool plan_for_targets(const cJSON *targets, cJSON *document, GError **err)
{
    if (targets && plan_is_staged(document))
        return fail_usage(err, "--search and --confirm choose each stage from the one before, so "
                               "they do not go with --target; run ckx on that machine");
    if (targets && json_at(document, "vary", TARGET_FACTOR, NULL))
        return fail_usage(err, "with --target, the factor \"" TARGET_FACTOR
                               "\" is the machine; give the plan's another name");
    return !targets_are_a_factor(targets) || targets_add_factor(targets, document, err);
}

static cJSON *sbatch_words(const cJSON *options)
{
    cJSON *words = cJSON_CreateArray();

    for (const char *const *flag = WORDS("account", "time"); *flag; flag++) {
        if (json_text(options, *flag))
            json_push_format(words, "--%s=%s", *flag, json_text(options, *flag));
    }
    if (json_yes(options, "exclusive"))
        json_push_text(words, "--exclusive");
    else if (json_get(options, "exclusive"))
        json_push_text(words, "--mincpus=1"); /* asks for nothing, and so declines the whole node */
    JSON_EACH (option, json_get(options, "sbatch"))
        json_push(words, json_copy(option));
    conceal_record(secrets(), words);
    return words;
}

static Launch launch_of(const Invocation *call, const cJSON *targets, const cJSON *sbatch)
{
    return (Launch){.targets = targets,
                    .sbatch = sbatch,
                    .ssh_config = json_text(call->options, "ssh_config"),
                    .jobs = json_int(call->options, "jobs", 0),
                    .task_size = json_int(call->options, "task_size", 0),
                    .detach = json_yes(call->options, "detach")};
}

/* Takes both. There are no findings before the first share has begun. */
static bool present(Invocation *call, cJSON *outcome, GError *cut_short, GError **err)
{
    if (!outcome || json_get(outcome, "variants"))
        return present_finished(call, outcome, cut_short, err);
    if (cut_short) {
        g_propagate_error(err, cut_short);
    } else {
        say(call, "Recording as %s", json_text(outcome, "experiment"));
        say(call, "Give that name to `ckx status`, `ckx cancel`, or `ckx resume` for the results.");
    }
    take_result(call, outcome);
    return !cut_short;
}

bool run_on_targets(Invocation *call, const cJSON *targets, Bundle *bundle,
                    const Destination *destination, GError **err)
{
    g_autoptr(cJSON) sbatch = sbatch_words(call->options);
    Launch launch = launch_of(call, targets, sbatch);
    GError *cut_short = NULL;
    cJSON *outcome = launch_benchmark(call->store, bundle, &launch, destination, &cut_short);

    return present(call, outcome, cut_short, err);
}

static Bundle *bundle_for_targets(const Invocation *call, const Plan *plan, GError **err)
{
    g_autofree char *here = g_get_current_dir();
    return bundle_from_plan(call->store, plan, here, json_yes(call->options, "trust"), err);
}

/* The program's name, or the first word of the first command. */
static char *topic_of(const Plan *plan)
{
    const cJSON *first = json_get(json_first(json_get(plan->factors, "cmd")), "set");
    const char *command = json_text_or(plan->settings, "cmd", json_text_or(first, "cmd", ""));
    g_auto(GStrv) words =
        text_split(plan->program ? plan->program : command, plan->program ? ":" : " \t");

    return g_path_get_basename(!*words ? "experiment"
                                       : words[plan->program ? g_strv_length(words) - 1 : 0]);
}

bool benchmark_on_targets(Invocation *call, const cJSON *targets, Plan *taken,
                          const Destination *destination, GError **err)
{
    g_autoptr(Plan) plan = taken;
    g_autoptr(Bundle) bundle = bundle_for_targets(call, plan, err);
    g_autofree char *topic = topic_of(plan);
    Destination named = *destination;

    named.topic = named.topic ? named.topic : topic;
    return bundle && run_on_targets(call, targets, bundle, &named, err);
}

cJSON *run_once_on_target(const Invocation *call, const cJSON *targets, Plan *taken, GError **err)
{
    g_autoptr(Plan) plan = taken;
    Launch launch = launch_of(call, targets, NULL);

    if (json_length(targets) > 1 || !targets_have(targets, TARGET_SSH)) {
        error_set(err, CKX_USAGE,
                  "`ckx run program:` takes one ssh:// target; for others, use `ckx benchmark "
                  "--repetitions=1`");
        return NULL;
    }

    g_autoptr(Bundle) bundle = bundle_for_targets(call, plan, err);
    return bundle ? launch_run_once(bundle, &launch, err) : NULL;
}

bool has_work_on_targets(Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);
    return dirs->len > 0;
}

bool resume_on_targets(Invocation *call, Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);
    GError *cut_short = NULL;

    if (!dirs->len)
        return fail(err, "another ckx has just completed experiment:%s", experiment->name);

    cJSON *outcome =
        drive_resume(dirs->pdata[dirs->len - 1], experiment, json_yes(call->options, "force"),
                     json_yes(call->options, "detach"), &cut_short);
    return present(call, outcome, cut_short, err);
}

static void say_part(Invocation *call, const cJSON *part)
{
    g_autoptr(GString) line = g_string_new(json_text(part, "target"));
    int runs = json_int(part, "runs", 0);

    if (json_get(part, "task"))
        g_string_append_printf(line, ", task %d", json_int(part, "task", 0));
    g_string_append_printf(line, ": %s", json_text(part, "state"));
    if (json_text(part, "node"))
        g_string_append_printf(line, " on %s", json_text(part, "node"));
    if (runs)
        g_string_append_printf(line, ", %d run%s", runs, text_plural(runs));
    if (json_text(part, "reason"))
        g_string_append_printf(line, "; %s", json_text(part, "reason"));
    say(call, "  %s", line->str);
}

static void say_status(Invocation *call, const cJSON *status)
{
    const cJSON *parts = json_get(status, "parts");
    const char *cid = json_text(status, "experiment");
    g_autoptr(GString) counts = g_string_new(NULL);
    int listed = 0;

    for (const char *const *state = WORDS("finished", "running", "waiting", "stopped"); *state;
         state++) {
        int count = 0;
        JSON_EACH (part, parts)
            count += text_equal(json_text(part, "state"), *state);
        if (count)
            g_string_append_printf(counts, "%s%d %s", counts->len ? ", " : "", count, *state);
    }
    say(call, "%s: %s", cid, counts->len ? counts->str : "nothing has been run");
    /* Among many, those that ask for attention. */
    for (const char *const *state = WORDS("stopped", "running", "waiting", "finished"); *state;
         state++) {
        JSON_EACH (part, parts) {
            if (text_equal(json_text(part, "state"), *state) && listed++ < PARTS_LISTED)
                say_part(call, part);
        }
    }
    if (listed > PARTS_LISTED)
        say(call, "  and %d more", listed - PARTS_LISTED);
    if (text_equal(json_text(status, "state"), "stopped"))
        say(call, "`ckx resume %s` makes the rest.", shell_quoted(cid));
}

bool show_experiment_status(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry =
        store_find_in(call->store, "experiment", call->operands->pdata[0], err);
    cJSON *status = entry ? oversee_status(entry, err) : NULL;

    if (!status)
        return false;
    say_status(call, status);
    take_result(call, status);
    return true;
}

static bool cmd_cancel(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry =
        store_find_in(call->store, "experiment", call->operands->pdata[0], err);
    int count = 0;

    if (!entry || !oversee_cancel(entry, &count, err))
        return false;
    json_set_number(call->result, "cancelled", count);
    if (count)
        say(call, "Cancelled %d task%s. Their finished runs are kept.", count, text_plural(count));
    else
        say(call, "It has no task in Slurm's queue.");
    if (!show_experiment_status(call, err))
        return false;
    return count || !text_equal(json_text(call->result, "state"), "running") ||
           fail(err, "another ckx is making these runs; interrupt that one");
}

bool is_order_from_ckx(char **arguments)
{
    return text_equal(arguments[0], SERVE_COMMAND) ||
           (text_equal(arguments[0], TASK_COMMAND) && g_strv_length(arguments) == 3);
}

bool serve_other_ckx(char **arguments, GError **err)
{
    g_auto(Fd) cache = gc_hold_off();
    g_autoptr(Store) store = store_open();

    interrupt_catch();
    notice_forbid_questions();
    return text_equal(arguments[0], TASK_COMMAND)
               ? slurm_run_task(store, arguments[1], arguments[2], err)
               : serve_order(store, err);
}

const Command cancel_command = {
    .name = "cancel",
    .operands = "experiment:NAME",
    .summary = "End an experiment's Slurm tasks",
    .description = "Keeps the runs that they finished. `ckx resume` submits the rest again.",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "experiment",
    .run = cmd_cancel,
};
