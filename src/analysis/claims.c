#include "analysis/claims.h"

#include <math.h>

#include "analysis/compare.h"
#include "base/text.h"
#include "plan/variant.h"
#include "stats/verdict.h"

typedef struct {
    const TableVariant *baseline, *candidate;
} Pair;

static void add_pair(GArray *pairs, const cJSON *claim, Pair pair)
{
    if (pair.baseline && pair.baseline != pair.candidate &&
        factors_match(pair.candidate->factors, json_get(claim, "candidate")))
        g_array_append_val(pairs, pair);
}

/* A candidate's baseline has its levels, but for those that the claim gives. */
static void pair_with_named_baseline(GArray *pairs, const cJSON *claim, const Table *table)
{
    g_autoptr(GHashTable) by_levels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < table->variants->len; i++) {
        TableVariant *variant = table->variants->pdata[i];
        g_hash_table_insert(by_levels, json_print(variant->factors, JSON_SORTED), variant);
    }
    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *candidate = table->variants->pdata[i];
        g_autoptr(cJSON) levels = json_copy(candidate->factors);
        JSON_EACH (level, json_get(claim, "baseline")) {
            g_autofree char *name = json_scalar_text(level);
            json_set_text(levels, level->string, name);
        }

        g_autofree char *key = json_print(levels, JSON_SORTED);
        add_pair(pairs, claim, (Pair){g_hash_table_lookup(by_levels, key), candidate});
    }
}

/* What was claimed does not change with the --by and --baseline of a later look. */
static void pair_as_planned(GArray *pairs, const cJSON *claim, const Table *table)
{
    g_autoptr(Question) planned = question_new(table, NULL, NULL);
    const cJSON *factor = planned ? json_first(planned->by) : NULL;
    g_autoptr(GPtrArray) groups =
        factor ? question_groups(planned, table, factor->valuestring) : NULL;

    for (guint g = 0; groups && g < groups->len; g++) {
        const Group *group = groups->pdata[g];
        void **members = group->members->pdata, **variants = table->variants->pdata;
        for (guint i = 1; group->has_baseline && i < group->members->len; i++)
            add_pair(pairs, claim,
                     (Pair){variants[GPOINTER_TO_UINT(members[0])],
                            variants[GPOINTER_TO_UINT(members[i])]});
    }
}

/* A bound that is not given is NaN, which nothing lies beyond. */
static const char *outcome_of(Interval ratio, double least, double most)
{
    if (isnan(ratio.value))
        return "untested";
    if (ratio.low > most || ratio.high < least)
        return "broken";
    return isnan(ratio.low) || ratio.low < least || ratio.high > most ? "undecided" : "held";
}

static cJSON *begin_claim(cJSON *findings, const cJSON *claim, const char *metric)
{
    cJSON *judged = json_push_object(json_list_in(findings, "claims"));

    for (const char *const *key = WORDS("says", "min", "max"); *key; key++)
        json_set_copy(judged, *key, json_get(claim, *key));
    json_set_text(judged, "metric", metric);
    return judged;
}

static void judge_claim(cJSON *findings, const cJSON *claim, const char *metric, const Table *table,
                        const Question *question)
{
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));

    (json_first(json_get(claim, "baseline")) ? pair_with_named_baseline
                                             : pair_as_planned)(pairs, claim, table);
    if (!pairs->len) {
        cJSON *judged = begin_claim(findings, claim, metric);
        json_set_text(judged, "outcome", "untested");
        json_set_text(judged, "reason", "the variants that it compares are not among these");
    }
    for (guint i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        double confidence = adjusted_confidence((int)pairs->len, question->looks);
        g_autofree char *reason = NULL;
        Interval ratio =
            variants_ratio(pair.baseline, pair.candidate, metric, question, confidence, &reason);
        cJSON *judged = begin_claim(findings, claim, metric);
        json_set_text(judged, "baseline", pair.baseline->name);
        json_set_text(judged, "candidate", pair.candidate->name);
        json_set_number(judged, "ratio", ratio.value);
        json_set_number(judged, "low", ratio.low);
        json_set_number(judged, "high", ratio.high);
        json_set_number(judged, "confidence", confidence);
        json_set_text(judged, "outcome",
                      outcome_of(ratio, json_number(claim, "min"), json_number(claim, "max")));
        json_set_text(judged, "reason", reason);
    }
}

void add_claims(cJSON *findings, const Table *table, const Question *question)
{
    const Recording *latest = table->recordings->pdata[table->recordings->len - 1];
    const cJSON *plan = json_get(latest->header, "plan"), *claims = json_get(plan, "claims");
    g_auto(GStrv) metrics = json_words(json_get(plan, "metric"));

    /* One entry's claims say nothing of how it compares with another. */
    JSON_EACH (claim, table->by_entry ? NULL : claims) {
        const char *metric = json_text_or(claim, "metric", *metrics ? *metrics : "execution_time");
        judge_claim(findings, claim, metric, table, question);
    }
}

const cJSON *claim_with_outcome(const cJSON *findings, const char *outcome)
{
    JSON_EACH (claim, json_get(findings, "claims")) {
        if (text_equal(json_text(claim, "outcome"), outcome))
            return claim;
    }
    return NULL;
}
