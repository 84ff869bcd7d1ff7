#include "cli/cmd_targets.h"

#include <math.h>

#include "base/interrupt.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/words.h"
#include "bundle/gather.h"
#include "cli/options.h"
#include "cli/planning.h"
#include "cli/present.h"
#include "secret/secrets.h"
#include "target/control.h"
#include "target/drive.h"
#include "target/kinds.h"
#include "target/launch.h"
#include "target/local.h"
#include "target/serve.h"
#include "target/slurm.h"
#include "target/slurm_task.h"
#include "target/ssh.h"
#include "upkeep/gc.h"

#define PARTS_LISTED 20

typedef struct {
    GStrv target, sbatch;
    char *ssh_config, *account, *time;
    Maybe exclusive;
    bool detach;
    double task_size;
} TargetArgs;

const OptionGroup target_options = {
    "Other machines",
    OPTIONS(
        {OPTION(TargetArgs, target), OPT_LIST, "WHERE",
         "Run on local, ssh://[USER@]HOST[:PORT], slurm or slurm:PARTITION. Repeat it to make "
         "`target` a factor. After commas come NAME=VALUE for that target's variables, "
         "as=NAME, and ckx=PATH for the program there."},
        {OPTION(TargetArgs, ssh_config), OPT_TEXT, "FILE",
         "Give ssh this configuration instead of your own."},
        {OPTION(TargetArgs, account), OPT_TEXT, "ACCOUNT", "Charge Slurm's tasks to this account."},
        {OPTION(TargetArgs, time), OPT_TEXT, "LIMIT",
         "Limit each task, in Slurm's form: 30, 2:00:00 or 1-0."},
        {OPTION(TargetArgs, exclusive), OPT_FLAG, NULL,
         "Give each task a whole node: the default, unless --sbatch gives a CPU count."},
        {OPTION(TargetArgs, sbatch), OPT_LIST, "OPTION",
         "Pass an option to sbatch: --sbatch=--gres=gpu:1."},
        {OPTION(TargetArgs, task_size), OPT_NUMBER, "N", "Give each task about N variants."},
        {OPTION(TargetArgs, detach), OPT_FLAG, NULL,
         "Return once Slurm has the tasks; `ckx resume` waits."}),
};

static bool check_flags_apply(const Invocation *call, const GPtrArray *targets, GError **err)
{
    const TargetArgs *args = options_of(call, &target_options);
    guint on_slurm = targets_count(targets, &slurm_kind);
    double size = args->task_size;

    WORDS_EACH (flag, WORDS("account", "time", "exclusive", "sbatch", "task_size", "detach"))
        if (json_get(call->options, flag) && !on_slurm)
            return fail_usage(err, "--%s goes with --target=slurm", flag);
    if (args->ssh_config && !targets_count(targets, &ssh_kind))
        return fail_usage(err, "--ssh_config goes with --target=ssh://HOST");
    if (args->detach && on_slurm < targets->len)
        return fail_usage(err, "--detach needs every target to be Slurm; the others run only while "
                               "ckx does");
    if (args->detach && call->bisect)
        return fail_usage(err, "--bisect must wait for the gate, so it does not go with --detach");
    if (!isnan(size) && (size < 1 || size > PLAN_MAX_VARIANTS || size != floor(size)))
        return fail_usage(err, "--task_size must be a whole number from 1 to %d",
                          PLAN_MAX_VARIANTS);
    WORDS_EACH (option, args->sbatch)
        if (!text_after(option, "--"))
            return fail_usage(err, "write --sbatch=--OPTION=VALUE, with sbatch's long option");
    return true;
}

bool targets_read(const Invocation *call, GPtrArray **targets, GError **err)
{
    const TargetArgs *args = options_of(call, &target_options);
    const VariantArgs *variants = options_of(call, &variant_options);
    g_autoptr(GPtrArray) given = targets_parse(args->target, err);

    if (!given || !check_flags_apply(call, given, err))
        return false;
    if (!targets_make_a_factor(given) && targets_count(given, &local_kind) == given->len)
        return true;
    if (variants->save_plan)
        return fail_usage(err, "a plan does not say where it runs; give --target to `ckx run`");
    if (!is_recorded(call))
        return fail_usage(err, "--no_record does not go with --target, since runs come home in "
                               "their record");
    LIST_EACH (Target, target, given)
        conceal_struct(&target_type, target);
    *targets = g_steal_pointer(&given);
    return true;
}

bool targets_add_to_plan(const GPtrArray *targets, cJSON *document, GError **err)
{
    g_autoptr(Plan) plan = targets ? plan_read(document) : NULL;

    if (plan && plan->staged)
        return fail_usage(err, "--search and --confirm choose each stage from the one before, so "
                               "they do not go with --target; run ckx on that machine");
    if (targets && json_at(document, "vary", TARGET_FACTOR, NULL))
        return fail_usage(err, "with --target, the factor \"" TARGET_FACTOR
                               "\" is the machine; give the plan's another name");
    return !targets_make_a_factor(targets) || targets_add_factor(targets, document, err);
}

static GStrv sbatch_words(const TargetArgs *args)
{
    g_autoptr(cJSON) words = cJSON_CreateArray();

    if (args->account)
        json_push_format(words, "--account=%s", args->account);
    if (args->time)
        json_push_format(words, "--time=%s", args->time);
    /* The second asks for nothing, and so declines the whole node. */
    if (args->exclusive)
        json_push_text(words, args->exclusive == MAYBE_YES ? "--exclusive" : "--mincpus=1");
    WORDS_EACH (option, args->sbatch)
        json_push_text(words, option);
    conceal_record(secrets(), words);
    return json_words(words);
}

static Launch launch_of(const Invocation *call, const GPtrArray *targets, GStrv sbatch)
{
    const TargetArgs *args = options_of(call, &target_options);
    const VariantArgs *variants = options_of(call, &variant_options);

    return (Launch){.targets = targets,
                    .sbatch = sbatch,
                    .ssh_config = args->ssh_config,
                    .jobs = variants->jobs,
                    .task_size = isnan(args->task_size) ? 0 : (int)args->task_size,
                    .detach = args->detach};
}

/* Takes both. The findings have no variants before the first shard has begun. */
static bool present(Invocation *call, Findings *findings, GError *cut_short, GError **err)
{
    if (!findings || findings->variants)
        return present_outcome(call, findings, cut_short, err);
    if (cut_short) {
        g_propagate_error(err, cut_short);
    } else {
        say(call, "Recording as %s", findings->experiment);
        say(call, "Give that name to `ckx status`, `ckx cancel`, or `ckx resume` for the results.");
    }
    set_result(call, &findings_type, findings);
    return !cut_short;
}

bool targets_run_bundle(Invocation *call, const GPtrArray *targets, Bundle *bundle,
                        const Destination *destination, GError **err)
{
    g_auto(GStrv) sbatch = sbatch_words(options_of(call, &target_options));
    Launch launch = launch_of(call, targets, sbatch);
    GError *cut_short = NULL;
    Findings *findings = launch_benchmark(call->store, bundle, &launch, destination, &cut_short);

    return present(call, findings, cut_short, err);
}

static Bundle *bundle_for_targets(const Invocation *call, const Plan *plan, GError **err)
{
    g_autofree char *here = g_get_current_dir();
    return bundle_from_plan(call->store, plan, here, call->trust, err);
}

/* The program's name, or the first word of the first command. */
static char *topic_of(const Plan *plan)
{
    const Factor *commands = list_find(plan->vary, "cmd");
    const cJSON *first = commands ? ((Level *)commands->levels->pdata[0])->set : NULL;
    const char *command = json_text_or(plan->settings, "cmd", json_text_or(first, "cmd", ""));
    g_auto(GStrv) words =
        text_split(plan->program ? plan->program : command, plan->program ? ":" : " \t");

    return g_path_get_basename(!*words ? "experiment"
                                       : words[plan->program ? g_strv_length(words) - 1 : 0]);
}

bool targets_benchmark(Invocation *call, const GPtrArray *targets, Plan *taken,
                       const Destination *destination, GError **err)
{
    g_autoptr(Plan) plan = taken;
    g_autoptr(Bundle) bundle = bundle_for_targets(call, plan, err);
    g_autofree char *topic = topic_of(plan);
    Destination named = *destination;

    named.topic = named.topic ? named.topic : topic;
    return bundle && targets_run_bundle(call, targets, bundle, &named, err);
}

SingleRun *targets_run_once(const Invocation *call, const GPtrArray *targets, Plan *taken,
                            GError **err)
{
    g_autoptr(Plan) plan = taken;
    Launch launch = launch_of(call, targets, NULL);

    if (targets->len > 1 || !targets_count(targets, &ssh_kind)) {
        error_set(err, CKX_USAGE,
                  "`ckx run program:` takes one ssh:// target; for others, use `ckx benchmark "
                  "--repetitions=1`");
        return NULL;
    }

    g_autoptr(Bundle) bundle = bundle_for_targets(call, plan, err);
    return bundle ? launch_run_once(call->store, bundle, &launch, err) : NULL;
}

bool has_work_on_targets(Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);
    return dirs->len > 0;
}

bool resume_on_targets(Invocation *call, Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);
    const TargetArgs *args = options_of(call, &target_options);
    GError *cut_short = NULL;

    if (!dirs->len)
        return fail(err, "another ckx has just completed experiment:%s", experiment->name);

    Findings *findings =
        drive_resume(dirs->pdata[dirs->len - 1], experiment, call->force, args->detach, &cut_short);
    return present(call, findings, cut_short, err);
}

static void say_part(Invocation *call, const PartStatus *part)
{
    g_autoptr(GString) line = g_string_new(part->target);

    if (part->task >= 0)
        g_string_append_printf(line, ", task %d", part->task);
    g_string_append_printf(line, ": %s", work_state_names[part->state]);
    if (part->node)
        g_string_append_printf(line, " on %s", part->node);
    if (part->runs)
        g_string_append_printf(line, ", %d run%s", part->runs, text_plural(part->runs));
    if (part->reason)
        g_string_append_printf(line, "; %s", part->reason);
    say(call, "  %s", line->str);
}

static void say_status(Invocation *call, const WorkStatus *status)
{
    /* Among many, those that ask for attention. */
    static const WorkState urgency[] = {WORK_STOPPED, WORK_RUNNING, WORK_WAITING, WORK_FINISHED};
    g_autoptr(GString) text = g_string_new(NULL);
    int listed = 0, counts[WORK_STATES] = {0};

    LIST_EACH (PartStatus, part, status->parts)
        counts[part->state]++;
    for (WorkState state = 0; state < WORK_STATES; state++)
        if (counts[state])
            g_string_append_printf(text, "%s%d %s", text->len ? ", " : "", counts[state],
                                   work_state_names[state]);
    say(call, "%s: %s", status->experiment, text->len ? text->str : "nothing has been run");
    for (size_t i = 0; i < G_N_ELEMENTS(urgency); i++)
        LIST_EACH (PartStatus, part, status->parts)
            if (part->state == urgency[i] && listed++ < PARTS_LISTED)
                say_part(call, part);
    if (listed > PARTS_LISTED)
        say(call, "  and %d more", listed - PARTS_LISTED);
    if (status->state == WORK_STOPPED)
        say(call, "`ckx resume %s` makes the rest.", shell_quoted(status->experiment));
}

bool show_experiment_status(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry = operand_in(call, "experiment", err);
    WorkStatus *status = entry ? control_status(entry, err) : NULL;

    if (!status)
        return false;
    say_status(call, status);
    set_result(call, &work_status_type, status);
    return true;
}

static bool cmd_cancel(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry = operand_in(call, "experiment", err);
    int count = 0;

    if (!entry || !control_cancel(entry, &count, err))
        return false;
    json_set_number(call->result, "cancelled", count);
    if (count)
        say(call, "Cancelled %d task%s. Their finished runs are kept.", count, text_plural(count));
    else
        say(call, "It has no task in Slurm's queue.");
    if (!show_experiment_status(call, err))
        return false;

    const WorkStatus *status = result_of(call, &work_status_type);
    return count || status->state != WORK_RUNNING ||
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
