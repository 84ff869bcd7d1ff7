#include "analysis/rare_runs.h"

#include "base/text.h"
#include "stats/rare.h"

/* Known from what it is: runs that have all given one figure so far show nothing of the next. */
static bool is_fixed_by_build(const char *metric)
{
    return g_strv_contains(WORDS("binary_size", "code_size", "compilation_time"), metric) ||
           text_after(metric, "obj_size");
}

void note_rare_runs(Comparison *comparison, const TableVariant *a, const TableVariant *b)
{
    /* The rows of a log are no runs. */
    if ((comparison->verdict == VERDICT_EQUIVALENT || comparison->gate == GATE_PASSED) &&
        !is_fixed_by_build(comparison->metric) && !variant_step_name(a) && !variant_step_name(b))
        comparison->could_miss_one_in = rarest_run_seen((size_t)comparison->n);
}

bool awaits_rare_runs(const Findings *findings, bool gated, int rounds)
{
    if (rounds >= ROUNDS_TO_SEE_RARE_RUNS)
        return false;
    LIST_EACH (const Comparison, comparison, findings->comparisons)
        if (comparison->could_miss_one_in && (!gated || comparison->gate == GATE_PASSED))
            return true;
    /* A claim that no change at all would satisfy is a gate by another name. */
    LIST_EACH (const ClaimResult, claim, findings->claims)
        if (claim->outcome == CLAIM_HELD && !(claim->min > 1) && !(claim->max < 1) &&
            !is_fixed_by_build(claim->metric))
            return true;
    return false;
}
