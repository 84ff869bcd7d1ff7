#include "analysis/compare.h"

#include <math.h>

#include "analysis/analysis.h"
#include "analysis/comparable.h"
#include "analysis/differences.h"
#include "analysis/gate.h"
#include "analysis/summary.h"
#include "analysis/warnings.h"
#include "base/text.h"
#include "stats/bootstrap.h"
#include "stats/verdict.h"
#include "table/shards.h"

#define PARTS_LISTED 5
#define MOSTLY_ONE_WAY 0.8

typedef struct {
    GArray *baseline, *candidate;
    bool paired;
} Samples;

static void samples_clear(Samples *samples)
{
    g_array_unref(samples->baseline);
    g_array_unref(samples->candidate);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, samples_clear)

static int compare_rounds(const Row *a, const Row *b)
{
    return a->recording != b->recording ? a->recording->index - b->recording->index
                                        : a->round - b->round;
}

static guint next_usable(const TableVariant *variant, const GArray *column, guint from)
{
    while (column && from < column->len &&
           !(row_counts(variant_row(variant, from)) && !isnan(g_array_index(column, double, from))))
        from++;
    return column && from < column->len ? from : G_MAXUINT;
}

static bool ran_together(const TableVariant *a, const TableVariant *b)
{
    return a->recording == b->recording && variant_has_rounds(a) && variant_has_rounds(b);
}

/* Rounds in which both ran are used alone if there are any: they cancel the machine's moods. */
static Samples take_samples(const TableVariant *a, const TableVariant *b, const char *metric)
{
    const GArray *column_a = columns_find(&a->metrics, metric),
                 *column_b = columns_find(&b->metrics, metric);
    g_auto(Samples) pairs = {g_array_new(false, false, sizeof(double)),
                             g_array_new(false, false, sizeof(double)), true};
    guint i = next_usable(a, column_a, 0), j = next_usable(b, column_b, 0);
    bool pairable = variant_has_rounds(a) && variant_has_rounds(b);

    while (pairable && i != G_MAXUINT && j != G_MAXUINT) {
        int order = compare_rounds(variant_row(a, i), variant_row(b, j));
        if (!order) {
            g_array_append_val(pairs.baseline, g_array_index(column_a, double, i));
            g_array_append_val(pairs.candidate, g_array_index(column_b, double, j));
        }
        i = order <= 0 ? next_usable(a, column_a, i + 1) : i;
        j = order >= 0 ? next_usable(b, column_b, j + 1) : j;
    }
    if (pairs.baseline->len)
        return (Samples){g_array_ref(pairs.baseline), g_array_ref(pairs.candidate), true};
    return (Samples){counted_values(a, &a->metrics, metric), counted_values(b, &b->metrics, metric),
                     false};
}

bool variants_share_rounds(const TableVariant *a, const TableVariant *b)
{
    for (guint i = 0, j = 0;
         variant_has_rounds(a) && variant_has_rounds(b) && i < a->rows->len && j < b->rows->len;) {
        int order = variant_row(a, i)->recording->index - variant_row(b, j)->recording->index;
        if (!order)
            return true;
        i += order < 0;
        j += order > 0;
    }
    return false;
}

static bool is_all_zero(const GArray *values)
{
    return values->len > 1 && sample_mean(sample_of(values)) == 0 &&
           sample_variance(sample_of(values)) == 0;
}

/* Runs that were not interleaved met different parts of a drift, so it can hide in their ratio. */
static Interval allow_for_drift(Interval ratio, const TableVariant *variant, const GArray *values)
{
    bool in_order = !variant_step_name(variant) && !json_yes(variant->details, "pooled");
    double drift = in_order ? drift_of(sample_of(values)) : NAN;
    double spread = drift > 0 ? fmax(drift, 1 / drift) : 1;

    return (Interval){ratio.value, ratio.low / spread, ratio.high * spread};
}

/* Sets *reason only if there is no ratio. */
static Interval ratio_of(const TableVariant *a, const TableVariant *b, const Samples *samples,
                         const char *metric, const Question *question, double confidence,
                         char **reason)
{
    if ((*reason = why_incomparable(a, b, metric, question)))
        return (Interval){NAN, NAN, NAN};
    if (is_all_zero(samples->baseline) && is_all_zero(samples->candidate))
        return (Interval){1, 1, 1};

    Interval ratio = (question->bca ? bca_ratio : ratio_of_means)(
        sample_of(samples->baseline), sample_of(samples->candidate), samples->paired, confidence);
    if (isnan(ratio.value))
        *reason = g_strdup(samples->baseline->len && samples->candidate->len
                               ? "it needs a baseline above zero, and no mean below zero"
                               : "one reading of a running total gives no time per step");
    return samples->paired ? ratio
                           : allow_for_drift(allow_for_drift(ratio, a, samples->baseline), b,
                                             samples->candidate);
}

static const char *why_no_interval(const Samples *samples, Interval ratio)
{
    return MIN(samples->baseline->len, samples->candidate->len) < 2 ? "one run gives no interval"
           : isnan(ratio.low) ? "an interval needs both means above zero"
                              : NULL;
}

Interval variants_ratio(const TableVariant *baseline, const TableVariant *candidate,
                        const char *metric, const Question *question, double confidence,
                        char **reason)
{
    g_auto(Samples) samples = take_samples(baseline, candidate, metric);
    Interval ratio = ratio_of(baseline, candidate, &samples, metric, question, confidence, reason);

    *reason = *reason ? *reason : g_strdup(why_no_interval(&samples, ratio));
    return ratio;
}

static double mean_part(const TableVariant *variant, const char *name)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->parts, name);
    return values->len ? sample_mean(sample_of(values)) : 0;
}

static int largest_share_first(const void *left, const void *right)
{
    double a = fabs(json_number(*(cJSON *const *)left, "difference"));
    double b = fabs(json_number(*(cJSON *const *)right, "difference"));
    return (a < b) - (a > b);
}

static double add_part_difference(GPtrArray *parts, const TableVariant *a, const TableVariant *b,
                                  const char *name)
{
    cJSON *part = cJSON_CreateObject();
    double before = mean_part(a, name), after = mean_part(b, name);

    json_set_text(part, "name", name);
    json_set_number(part, "baseline", before);
    json_set_number(part, "candidate", after);
    json_set_number(part, "difference", after - before);
    g_ptr_array_add(parts, part);
    return after - before;
}

static void explain_by_parts(cJSON *comparison, const TableVariant *a, const TableVariant *b)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    double total = 0, moved = 0;

    if (!a->parts.names->len || !b->parts.names->len)
        return;
    for (guint i = 0; i < a->parts.names->len; i++)
        total += add_part_difference(parts, a, b, a->parts.names->pdata[i]);
    for (guint i = 0; i < b->parts.names->len; i++) {
        if (!columns_find(&a->parts, b->parts.names->pdata[i]))
            total += add_part_difference(parts, a, b, b->parts.names->pdata[i]);
    }
    g_ptr_array_sort(parts, largest_share_first);
    for (guint i = 0; i < parts->len; i++)
        moved += fabs(json_number(parts->pdata[i], "difference"));
    /* Where gains and losses offset each other, a share of what is left would be over 100%. */
    if (fabs(total) < MOSTLY_ONE_WAY * moved ||
        fabs(json_number(parts->pdata[0], "difference")) > fabs(total) * 1.005)
        total = NAN;
    for (guint i = 0; i < MIN(parts->len, PARTS_LISTED); i++) {
        json_set_number(parts->pdata[i], "share",
                        json_number(parts->pdata[i], "difference") / total);
        json_push(json_list_in(comparison, "parts"), g_steal_pointer(&parts->pdata[i]));
    }
}

typedef struct {
    const Table *table;
    const Question *question;
    const char *metric, *factor;
    bool primary;
    cJSON *comparisons;
    GHashTable *listed; /* the variants that are known to miss a counterpart */
} Pass;

static void judge(const Pass *pass, cJSON *comparison, Interval ratio, size_t n, double confidence)
{
    const Question *question = pass->question;
    Direction better = metric_direction(question, pass->metric);
    double threshold = metric_gate(question, pass->metric) / 100;
    bool failed = isnan(ratio.value), higher = better == DIRECTION_HIGHER;
    Verdict verdict = failed ? VERDICT_FAILED : verdict_of(ratio, question->margin, better);
    double more = verdict == VERDICT_INCONCLUSIVE
                      ? rounds_to_settle(ratio, n, confidence, 1, question->margin)
                      : NAN;

    json_set_text(comparison, "verdict", verdict_name(verdict));
    if (!isnan(threshold)) {
        GateOutcome gate = failed                        ? GATE_FAILED
                           : better == DIRECTION_UNKNOWN ? GATE_UNDECIDED
                                                         : gate_of(ratio, threshold, higher);
        json_set_text(comparison, "gate", gate_name(gate));
        if (gate == GATE_UNDECIDED && better != DIRECTION_UNKNOWN)
            more =
                rounds_to_settle(ratio, n, confidence, higher ? 1 - threshold : 1 + threshold, 0);
    }
    if (!isnan(more))
        json_set_number(comparison, "more_rounds", more);
}

/* NULL where the record does not say. */
static const char *outputs_of(const TableVariant *a, const TableVariant *b)
{
    const char *first = json_text(a->details, "output"), *second = json_text(b->details, "output");
    const cJSON *agreed =
        a->recording == b->recording ? json_get(a->recording->outcome, "outputs_agree") : NULL;

    if (!first || !second)
        return NULL;
    if (text_equal(first, second) && !text_equal(first, OUTPUT_VARIES))
        return text_equal(first, OUTPUT_NONE)      ? "none"
               : text_after(first, OUTPUT_IN_PART) ? "same_but_for_figures"
                                                   : "same";
    /* Each is listed with the baseline that it was checked against. */
    if (text_equal(json_text(agreed, b->name), a->name) ||
        text_equal(json_text(agreed, a->name), b->name) ||
        (json_text(agreed, a->name) &&
         text_equal(json_text(agreed, a->name), json_text(agreed, b->name))))
        return "agree";
    return text_equal(first, OUTPUT_VARIES) || text_equal(second, OUTPUT_VARIES) ? "vary"
                                                                                 : "differ";
}

static void compare_pair(Pass *pass, const Group *group, const TableVariant *a,
                         const TableVariant *b)
{
    g_auto(Samples) samples = take_samples(a, b, pass->metric);
    g_autofree char *reason = NULL;
    double confidence =
        adjusted_confidence(MAX((int)group->members->len - 1, pass->question->fewest_candidates),
                            pass->question->looks);
    size_t n = MIN(samples.baseline->len, samples.candidate->len);
    cJSON *comparison = json_push_object(pass->comparisons);
    Interval ratio = ratio_of(a, b, &samples, pass->metric, pass->question, confidence, &reason);

    json_set_text(comparison, "metric", pass->metric);
    json_set_text(comparison, "baseline", a->name);
    json_set_text(comparison, "candidate", b->name);
    json_set_text(comparison, "factor", pass->factor);
    json_set_text(comparison, "baseline_level", json_text(a->factors, pass->factor));
    json_set_text(comparison, "candidate_level", json_text(b->factors, pass->factor));
    json_set_copy(comparison, "within", group->within);
    json_set_number(comparison, "ratio", ratio.value);
    json_set_number(comparison, "low", ratio.low);
    json_set_number(comparison, "high", ratio.high);
    json_set_number(comparison, "confidence", confidence);
    json_set_bool(comparison, "paired", samples.paired || (reason && ran_together(a, b)));
    if (!variants_share_rounds(a, b) && shares_mix_nodes(a, b))
        json_set_bool(comparison, "mixed_nodes", true);
    json_set_number(comparison, "n", (double)n);
    judge(pass, comparison, ratio, n, confidence);
    if (!reason && runs_left_out(a, b, pass->metric))
        json_set_number(comparison, "runs_left_out", runs_left_out(a, b, pass->metric));
    if (!reason && pass->primary)
        json_set_text(comparison, "outputs", outputs_of(a, b));
    /* More steps of the same run would not be more evidence. */
    if (variant_step_name(a) || variant_step_name(b))
        json_remove(comparison, "more_rounds");
    json_set_text(comparison, "reason", reason ? reason : why_no_interval(&samples, ratio));
    if (pass->primary && !reason && text_equal(metric_unit(pass->question, pass->metric), "s"))
        explain_by_parts(comparison, a, b);
    if (pass->primary && !samples.paired && !ran_together(a, b) &&
        (a->recording != b->recording || recording_is_imported(a->recording)))
        json_set(comparison, "differences", find_differences(a, b));
}

static const TableVariant *member(const Pass *pass, const Group *group, guint index)
{
    return pass->table->variants->pdata[GPOINTER_TO_UINT(group->members->pdata[index])];
}

static void compare_along(Pass *pass, cJSON *missing)
{
    g_autoptr(GPtrArray) groups = question_groups(pass->question, pass->table, pass->factor);

    for (guint g = 0; g < groups->len && pass->table->variants->len > 1; g++) {
        const Group *group = groups->pdata[g];
        bool comparable = group->has_baseline && group->members->len > 1;
        for (guint i = comparable; i < group->members->len; i++) {
            if (comparable)
                compare_pair(pass, group, member(pass, group, 0), member(pass, group, i));
            else if (pass->primary && g_hash_table_add(pass->listed, group->members->pdata[i]))
                json_push_text(missing, member(pass, group, i)->name);
        }
    }
}

void add_comparisons(cJSON *findings, const Table *table, const Question *question,
                     bool first_metric_only)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    Pass pass = {.listed = listed,
                 .table = table,
                 .question = question,
                 .comparisons = json_list_in(findings, "comparisons")};
    cJSON *missing = json_list_in(findings, "missing");

    JSON_EACH (metric, question->metrics) {
        pass.metric = metric->valuestring;
        pass.primary = metric == json_first(question->metrics);
        JSON_EACH (factor, pass.primary || !first_metric_only ? question->by : NULL) {
            pass.factor = factor->valuestring;
            compare_along(&pass, missing);
        }
    }
    add_gate(findings, table, question);
}
