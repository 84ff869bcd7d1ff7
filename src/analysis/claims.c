#include "analysis/claims.h"

#include <math.h>

#include "analysis/compare.h"
#include "analysis/suite.h"
#include "analysis/values.h"
#include "base/json_print.h"
#include "plan/variant.h"

typedef struct {
    const TableVariant *baseline, *candidate;
} Pair;

static void add_pair(GArray *pairs, const PlanClaim *claim, Pair pair)
{
    if (pair.baseline && pair.baseline != pair.candidate &&
        factors_match(pair.candidate->factors, claim->candidate))
        g_array_append_val(pairs, pair);
}

/* A candidate's baseline has its levels, but for those that the claim gives. */
static void pair_with_named_baseline(GArray *pairs, const PlanClaim *claim, const Table *table)
{
    g_autoptr(GHashTable) by_levels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    LIST_EACH (TableVariant, variant, table->variants)
        g_hash_table_insert(by_levels, json_print(variant->factors, JSON_SORTED), variant);
    LIST_EACH (const TableVariant, candidate, table->variants) {
        g_autoptr(cJSON) levels = json_copy(candidate->factors);
        JSON_EACH (level, claim->baseline) {
            g_autofree char *name = json_scalar_text(level);
            json_set_text(levels, level->string, name);
        }

        g_autofree char *key = json_print(levels, JSON_SORTED);
        add_pair(pairs, claim, (Pair){g_hash_table_lookup(by_levels, key), candidate});
    }
}

/* What was claimed does not change with the --by and --baseline of a later look. */
static void pair_as_planned(GArray *pairs, const PlanClaim *claim, const Table *table)
{
    g_autoptr(Question) planned = question_new(table, NULL, NULL);
    g_autoptr(GPtrArray) groups =
        planned && planned->factor ? question_groups(planned, table, planned->factor) : NULL;

    LIST_EACH (const Group, group, groups)
        for (guint i = 1; group->has_baseline && i < group->members->len; i++)
            add_pair(pairs, claim,
                     (Pair){group_variant(table, group, 0), group_variant(table, group, i)});
}

/* A bound that is not given is NaN, which nothing lies beyond. */
static ClaimOutcome outcome_of(Interval ratio, double least, double most)
{
    if (isnan(ratio.value) || (isnan(least) && isnan(most)))
        return CLAIM_UNTESTED;
    if (ratio.low > most || ratio.high < least)
        return CLAIM_BROKEN;
    return isnan(ratio.low) || ratio.low < least || ratio.high > most ? CLAIM_UNDECIDED
                                                                      : CLAIM_HELD;
}

static ClaimResult *add_result(Findings *findings, const PlanClaim *claim, const char *metric)
{
    ClaimResult *result = list_add(&findings->claims, claim_result_new());

    result->says = g_strdup(claim->says);
    result->min = claim->min;
    result->max = claim->max;
    result->metric = g_strdup(metric);
    return result;
}

/* A claim that names no metric is about each case's main one. */
static const char *metric_of(const PlanClaim *claim, const char *usual, const Table *table,
                             Pair pair)
{
    return claim->metric         ? claim->metric
           : usual               ? usual
           : table->case_factors ? main_metric_of(pair.baseline)
                                 : "execution_time";
}

/* In a suite, a metric is one of some cases, or of the whole run. */
static bool is_beside_the_point(Pair pair, const char *metric)
{
    const Columns *a = &pair.baseline->metrics, *b = &pair.candidate->metrics;
    return !columns_find(a, metric) && !columns_find(b, metric) && (a->names->len || b->names->len);
}

static void judge_claim(Findings *findings, const PlanClaim *claim, const char *usual,
                        const Table *table, const Question *question)
{
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));

    (json_first(claim->baseline) ? pair_with_named_baseline : pair_as_planned)(pairs, claim, table);
    for (guint i = table->case_factors ? pairs->len : 0; i-- > 0;) {
        Pair pair = g_array_index(pairs, Pair, i);
        if (is_beside_the_point(pair, metric_of(claim, usual, table, pair)))
            g_array_remove_index(pairs, i);
    }
    if (!pairs->len)
        add_result(findings, claim,
                   claim->metric ? claim->metric
                   : usual       ? usual
                                 : "execution_time")
            ->reason = g_strdup("the variants that it compares are not among these");
    for (guint i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        const char *metric = metric_of(claim, usual, table, pair);
        ClaimResult *result = add_result(findings, claim, metric);
        result->baseline = g_strdup(pair.baseline->name);
        result->candidate = g_strdup(pair.candidate->name);
        result->confidence = adjusted_confidence((int)pairs->len, question->looks);
        result->ratio = variants_ratio(pair.baseline, pair.candidate, metric, question,
                                       result->confidence, &result->reason);
        result->outcome = outcome_of(result->ratio, claim->min, claim->max);
    }
}

void add_claims(Findings *findings, const Table *table, const Question *question)
{
    const Plan *plan =
        plan_of_recording(question->plans, table_recording(table, table->recordings->len - 1));

    /* One entry's claims say nothing of how it compares with another. */
    if (table->by_entry)
        return;
    LIST_EACH (const PlanClaim, claim, plan->claims)
        judge_claim(findings, claim, *plan->metric, table, question);
}
