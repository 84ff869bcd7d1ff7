#include "analysis/gate.h"

static char *explain(const Comparison *comparison, const Question *question)
{
    const char *metric = comparison->metric, *reason = comparison->reason,
               *candidate = comparison->candidate;
    double percent = metric_gate(question, metric);

    if (comparison->gate == GATE_FAILED)
        return g_strdup(reason);
    if (comparison->gate == GATE_TRIPPED)
        return g_strdup_printf("the %s of %s is more than %g%% worse than its baseline's", metric,
                               candidate, percent);
    if (metric_direction(question, metric) == DIRECTION_UNKNOWN)
        return g_strdup_printf("it is not known whether more %s is better", metric);
    return g_strdup_printf("the %s of %s is not shown to be under %g%% worse than its baseline's, "
                           "nor over%s%s",
                           metric, candidate, percent, reason ? "; " : "", reason ? reason : "");
}

static bool lacks_shards(const Table *table)
{
    LIST_EACH (const Recording, recording, table->recordings)
        if (list_find(recording->header->notes, "missing_shares"))
            return true;
    return false;
}

/* Within one plan, a variant has no counterpart only because the plan excludes it. */
static bool is_one_plan(const Table *table)
{
    const Recording *first = table_recording(table, 0),
                    *last = table_recording(table, table->recordings->len - 1);
    return !table->by_entry && first->invocation == last->invocation &&
           !recording_is_imported(first);
}

void add_gate(Findings *findings, const Table *table, const Question *question)
{
    const Comparison *worst = NULL;

    if (!list_length(question->plan->gate))
        return;

    GateResult *gate = findings->gate = gate_result_new();
    gate->percent = metric_gate(question, GATE_FOR_ALL);
    LIST_EACH (const Comparison, comparison, findings->comparisons) {
        if (comparison->gate == GATE_NONE)
            continue;
        gate->comparisons++;
        json_set_number(json_object_at(&gate->metrics), comparison->metric,
                        metric_gate(question, comparison->metric));
        worst = !worst || comparison->gate > worst->gate ? comparison : worst;
    }
    if (lacks_shards(table) || !worst) {
        gate->outcome = GATE_FAILED;
        gate->reason = g_strdup(lacks_shards(table) ? "some variants have not come home"
                                                    : "there is nothing to compare");
    } else if (worst->gate != GATE_PASSED) {
        gate->outcome = worst->gate;
        gate->reason = explain(worst, question);
    } else if (list_length(findings->missing) && !is_one_plan(table)) {
        gate->outcome = GATE_UNDECIDED;
        gate->reason = g_strdup_printf(
            "%s has no counterpart, so it was not compared; --where chooses what the gate covers",
            (char *)findings->missing->pdata[0]);
    } else {
        gate->outcome = GATE_PASSED;
    }
}
