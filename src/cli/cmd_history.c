/* history. */
#include "base/text.h"
#include "base/words.h"
#include "cli/options.h"
#include "cli/planning.h"
#include "history/confirm.h"
#include "history/history.h"
#include "plan/override.h"
#include "report/grid.h"
#include "report/history.h"
#include "report/writers/terminal.h"

typedef struct {
    bool confirm, all;
} HistoryArgs;

static const OptionGroup history_options = {
    "Steps",
    OPTIONS({"metric", OPT_WORDS, "M,...",
             "Follow these metrics. By default those that each recording compared."},
            {"where", OPT_LIST, "CONDITION", "Keep the variants that meet this, as show does."},
            {"margin", OPT_NUMBER, "PERCENT", "Pass over steps of up to this much. By default 2."},
            {OPTION(HistoryArgs, all), OPT_FLAG, NULL, "List every step and series."},
            {OPTION(HistoryArgs, confirm), OPT_FLAG, NULL,
             "Run the commits on either side of each step again, interleaved, and narrow it to "
             "one commit."},
            {"build", OPT_TEXT, "COMMAND",
             "With --confirm, build each commit so, if the recordings did not."},
            {"budget", OPT_NUMBER, "SECONDS", "With --confirm, the time for each pair of commits."},
            {"repetitions", OPT_NUMBER, "N", "With --confirm, run each pair exactly N rounds."}),
};

static cJSON *options_among(const Invocation *call, const char *const *names)
{
    cJSON *chosen = cJSON_CreateObject();

    WORDS_EACH (name, names)
        json_set_copy(chosen, name, json_get(call->options, name));
    return chosen;
}

static bool confirm(const Invocation *call, const Entry *experiment, History *history,
                    const cJSON *overrides, GError **err)
{
    if (history->along != ALONG_COMMITS)
        return fail(err, "--confirm runs commits again, and experiment:%s has %s", experiment->name,
                    history->along == ALONG_STEPS ? "a log's steps" : "no two different ones");

    g_autoptr(Trials) trials = trials_new(experiment, overrides, session_options(call));
    return entry_check_trust(experiment, call->trust, err) &&
           history_confirm(history, experiment, trials, err);
}

/* Like a gate, a confirmation that could not tell has not passed. */
static bool check_settled(const History *history, GError **err)
{
    const GPtrArray *lists[] = {history->steps, history->changes, history->suspects,
                                history->blind_spots};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        LIST_EACH (const HistoryStep, step, lists[i]) {
            if (step->confirmation && !step->confirmed) {
                error_set(err, CKX_NOT_SHOWN, "a step could be neither confirmed nor ruled out");
                return false;
            }
        }
    }
    return true;
}

static bool cmd_history(Invocation *call, GError **err)
{
    const HistoryArgs *args = options_of(call, &history_options);
    g_autoptr(cJSON) asked = options_among(call, WORDS("metric", "where", "margin")),
                     overrides = options_among(call, WORDS("build", "budget", "repetitions"));

    if (call->rest)
        return fail_usage(err, "history runs the recorded commands, and takes no words after --");
    if (json_first(overrides) && !args->confirm)
        return fail_usage(err, "--%s goes with --confirm", json_first(overrides)->string);

    g_autoptr(Entry) experiment =
        plan_check_analysis(asked, err) ? operand_in(call, "experiment", err) : NULL;
    History *history = experiment ? history_of(experiment, asked, err) : NULL;
    if (!history)
        return false;

    bool good = !args->confirm ||
                (confirm(call, experiment, history, overrides, err) && check_settled(history, err));
    g_autoptr(Document) document =
        compose_history(history, (Detail){.width = output_width(), .all = args->all});
    write_terminal(call->text, document, output_width());
    set_result(call, &history_type, history);
    return good;
}

const Command history_command = {
    .name = "history",
    .operands = "experiment:NAME",
    .summary = "Find where results stepped, along commits, dates or a log's steps",
    .description = "Follows each variant and metric over an entry's recordings, and tells steps "
                   "from noise and from changes of machine or software. `ckx report` draws it.",
    .example = "ckx history experiment:nightly\n"
               "ckx history experiment:nightly --confirm",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "experiment",
    .executes = true,
    .groups = GROUPS(&history_options, &trust_options),
    .run = cmd_history,
};
