#include "analysis/gate.h"

#include "base/text.h"
#include "plan/gates.h"

static GateOutcome outcome_of(const cJSON *comparison)
{
    GateOutcome outcome = GATE_FAILED;

    while (outcome != GATE_PASSED && !text_equal(json_text(comparison, "gate"), gate_name(outcome)))
        outcome--;
    return outcome;
}

static char *explain(const cJSON *comparison, const Question *question)
{
    const char *metric = json_text(comparison, "metric"), *reason = json_text(comparison, "reason"),
               *candidate = json_text(comparison, "candidate");
    double percent = metric_gate(question, metric);

    if (outcome_of(comparison) == GATE_FAILED)
        return g_strdup(reason);
    if (outcome_of(comparison) == GATE_TRIPPED)
        return g_strdup_printf("the %s of %s is more than %g%% worse than its baseline's", metric,
                               candidate, percent);
    if (metric_direction(question, metric) == DIRECTION_UNKNOWN)
        return g_strdup_printf("it is not known whether more %s is better", metric);
    return g_strdup_printf("the %s of %s is not shown to be under %g%% worse than its baseline's, "
                           "nor over%s%s",
                           metric, candidate, percent, reason ? "; " : "", reason ? reason : "");
}

static bool lacks_shares(const Table *table)
{
    for (guint i = 0; i < table->recordings->len; i++) {
        JSON_EACH (note, json_get(((Recording *)table->recordings->pdata[i])->header, "notes")) {
            if (text_equal(json_text(note, "kind"), "missing_shares"))
                return true;
        }
    }
    return false;
}

/* Within one plan, a variant has no counterpart only because the plan excludes it. */
static bool is_one_plan(const Table *table)
{
    const Recording *first = table->recordings->pdata[0],
                    *last = table->recordings->pdata[table->recordings->len - 1];
    return !table->by_entry && first->sitting == last->sitting && !recording_is_imported(first);
}

static void conclude(cJSON *gate, GateOutcome outcome, const char *reason)
{
    json_set_text(gate, "outcome", gate_name(outcome));
    json_set_text(gate, "reason", reason);
}

void add_gate(cJSON *findings, const Table *table, const Question *question)
{
    const cJSON *worst = NULL, *missing = json_first(json_get(findings, "missing"));
    int count = 0;

    if (!json_first(question->gates))
        return;

    cJSON *gate = json_object_in(findings, "gate");
    json_set_number(gate, "percent", json_number(question->gates, GATE_FOR_ALL));
    JSON_EACH (comparison, json_get(findings, "comparisons")) {
        const char *metric = json_text(comparison, "metric");
        if (!json_get(comparison, "gate"))
            continue;
        count++;
        json_set_number(json_object_in(gate, "metrics"), metric, metric_gate(question, metric));
        worst = !worst || outcome_of(comparison) > outcome_of(worst) ? comparison : worst;
    }
    json_set_number(gate, "comparisons", count);

    g_autofree char *reason =
        worst && outcome_of(worst) != GATE_PASSED ? explain(worst, question)
        : missing && !is_one_plan(table)
            ? g_strdup_printf("%s has no counterpart, so it was not compared; --where chooses what "
                              "the gate covers",
                              missing->valuestring)
            : NULL;
    if (lacks_shares(table))
        conclude(gate, GATE_FAILED, "some variants have not come home");
    else if (!worst)
        conclude(gate, GATE_FAILED, "there is nothing to compare");
    else
        conclude(gate, reason ? MAX(outcome_of(worst), GATE_UNDECIDED) : GATE_PASSED, reason);
}
