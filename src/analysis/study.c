#include "analysis/study.h"

#include <fnmatch.h>
#include <math.h>

#include "analysis/compare.h"
#include "base/text.h"
#include "plan/variant.h"

#define SMALLEST_FRACTION_NAMED 0.1

/* The sum of the means of the metrics that match the pattern; NaN if none does. */
static double column_value(const VariantSummary *variant, const cJSON *column)
{
    double sum = NAN;

    LIST_EACH (const MetricSummary, metric, variant->metrics) {
        double mean = metric->mean.value;
        if (cJSON_IsString(column) && isfinite(mean) &&
            fnmatch(column->valuestring, metric->name, 0) == 0)
            sum = isnan(sum) ? mean : sum + mean;
    }
    return sum;
}

/* {candidate's name: its baseline's summary}, along the first factor. */
static GHashTable *baselines_by_candidate(const Findings *findings, const Question *question)
{
    g_autoptr(GHashTable) variants = findings_variants_by_name(findings);
    GHashTable *baselines = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_EACH (const Comparison, comparison, findings->comparisons)
        if (text_equal(comparison->factor, question->factor) && isfinite(comparison->ratio.value))
            g_hash_table_insert(baselines, comparison->candidate,
                                g_hash_table_lookup(variants, comparison->baseline));
    return baselines;
}

static SideBySide *set_side_by_side(const Findings *findings, const Question *question,
                                    const cJSON *columns)
{
    g_autoptr(GHashTable) baselines = baselines_by_candidate(findings, question);
    SideBySide *table = side_by_side_new();

    JSON_EACH (column, columns)
        json_set_text(json_object_at(&table->units), column->string,
                      metric_unit(question, column->valuestring ? column->valuestring : ""));
    table->factor = g_strdup(question->factor);
    LIST_EACH (const VariantSummary, variant, findings->variants) {
        const VariantSummary *baseline = g_hash_table_lookup(baselines, variant->name);
        SideBySideRow *row = list_add(&table->rows, side_by_side_row_new());
        row->variant = g_strdup(variant->name);
        row->factors = json_copy(variant->factors);
        row->baseline = baseline ? g_strdup(baseline->name) : NULL;
        JSON_EACH (column, columns) {
            double value = column_value(variant, column),
                   before = baseline ? column_value(baseline, column) : NAN;
            json_set_number(json_object_at(&row->means), column->string, value);
            if (baseline)
                json_set_number(json_object_at(&row->percent), column->string,
                                100 * (value - before) / before);
        }
    }
    return table;
}

static int largest_first(const void *left, const void *right)
{
    double a = json_value(*(cJSON *const *)left), b = json_value(*(cJSON *const *)right);
    return (a < b) - (a > b);
}

static char *name_largest_columns(const GPtrArray *rows, const cJSON *within)
{
    g_autoptr(cJSON) sums = cJSON_CreateObject();
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    GString *answer = g_string_new(NULL);
    double total = 0;

    LIST_EACH (const SideBySideRow, row, rows) {
        JSON_EACH (mean, factors_match(row->factors, within) ? row->means : NULL) {
            double value = fmax(json_value(mean), 0);
            json_set_number(sums, mean->string, fmax(json_number(sums, mean->string), 0) + value);
            total += value;
        }
    }
    JSON_EACH (sum, sums)
        g_ptr_array_add(ranked, sum);
    g_ptr_array_sort(ranked, largest_first);
    for (guint i = 0;
         i < ranked->len && json_value(ranked->pdata[i]) / total >= SMALLEST_FRACTION_NAMED; i++)
        g_string_append_printf(answer, "%s%s (%.0f%% of the time)", i ? " and " : "In ",
                               ((cJSON *)ranked->pdata[i])->string,
                               100 * json_value(ranked->pdata[i]) / total);
    return g_string_free(g_string_append(answer, answer->len ? "." : "The runs do not show."),
                         false);
}

static const VariantSummary *best_variant(const Findings *findings, const Question *question,
                                          const cJSON *within)
{
    double sign = metric_sign(question, question->metric), least = INFINITY;
    const VariantSummary *best = NULL;

    LIST_EACH (const VariantSummary, variant, findings->variants) {
        double score = sign * summary_mean(variant, question->metric);
        if (score < least && !variant->unranked && factors_match(variant->factors, within)) {
            least = score;
            best = variant;
        }
    }
    return best;
}

/* A new question would not know what this one does, such as which variants are suspect. */
static Findings *compare_with_level(const Table *table, const Question *question,
                                    const char *factor, const char *level)
{
    g_autoptr(GPtrArray) factors = g_ptr_array_new();
    Findings *findings = findings_new();
    Question along = *question;

    along.factor = list_add(&factors, (char *)factor);
    along.factors = factors;
    along.baseline = (char *)level;
    add_comparisons(findings, table, &along, true);
    return findings;
}

static void note_best(StudyAnswer *answer, const VariantSummary *best, const char *metric,
                      const cJSON *within)
{
    answer->best = g_strdup(best->name);
    answer->metric = g_strdup(metric);
    answer->when = json_copy(within);
}

/* The lowest mean wins only over those that it is shown to beat. */
static char *name_winner(StudyAnswer *answer, const Findings *findings, const Table *table,
                         const Question *question, const char *factor, const cJSON *within)
{
    const VariantSummary *best = best_variant(findings, question, within);
    const char *level = best ? json_text(best->factors, factor) : NULL;

    if (!level)
        return g_strdup("The runs do not show.");
    note_best(answer, best, question->metric, within);
    answer->factor = g_strdup(factor);

    g_autoptr(Findings) against_best = compare_with_level(table, question, factor, level);
    g_autoptr(GHashTable) variants = findings_variants_by_name(findings);
    g_autoptr(cJSON) tied = cJSON_CreateArray(), beaten = cJSON_CreateArray();
    LIST_EACH (const Comparison, comparison, against_best->comparisons) {
        const char *other = comparison->candidate_level;
        const VariantSummary *rival = g_hash_table_lookup(variants, comparison->candidate);
        if (!text_equal(comparison->baseline, best->name) || !factors_match(rival->factors, within))
            continue;
        if (comparison->verdict == VERDICT_WORSE) {
            json_push_format(beaten, "%s (%.3g×)", other, comparison->ratio.value);
            list_add(&answer->beaten, g_strdup(rival->name));
        } else if (comparison->verdict != VERDICT_FAILED || !rival->unranked) {
            json_push_text(tied, other);
            list_add(&answer->tied, g_strdup(rival->name));
        }
    }

    g_autofree char *rivals = json_join(tied, ", "), *losers = json_join(beaten, ", ");
    return g_strconcat(level, *losers ? ", ahead of " : "", losers,
                       *rivals ? "; not shown to beat " : "", rivals, ".", NULL);
}

/* Against all that meet the condition, whichever factors they differ in. They share the error rate.
 */
static void sort_rivals(StudyAnswer *answer, const Findings *findings, const Table *table,
                        const Question *question)
{
    g_autoptr(GHashTable) summaries = findings_variants_by_name(findings);
    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    const TableVariant *best = list_find(table->variants, answer->best);

    LIST_EACH (TableVariant, variant, table->variants) {
        const VariantSummary *summary = g_hash_table_lookup(summaries, variant->name);
        if (variant != best && !summary->unranked && factors_match(variant->factors, answer->when))
            g_ptr_array_add(rivals, variant);
    }
    LIST_EACH (const TableVariant, rival, rivals) {
        g_autofree char *reason = NULL;
        Interval ratio =
            variants_ratio(best, rival, question->metric, question,
                           adjusted_confidence((int)rivals->len, question->looks), &reason);
        bool beaten = !isnan(ratio.value) &&
                      verdict_of(ratio, question->margin,
                                 metric_direction(question, question->metric)) == VERDICT_WORSE;
        list_add(beaten ? &answer->beaten : &answer->tied, g_strdup(rival->name));
    }
}

static char *quote_best(StudyAnswer *answer, const Findings *findings, const Table *table,
                        const Question *question, const char *metric, const cJSON *within)
{
    const VariantSummary *best = best_variant(findings, question, within);
    const char *unit = metric_unit(question, metric);

    if (!best || !isfinite(summary_mean(best, metric)))
        return g_strdup("The runs do not show.");
    note_best(answer, best, metric, within);
    if (text_equal(metric, question->metric))
        sort_rivals(answer, findings, table, question);

    Interval mean = summary_metric(best, metric)->mean;
    g_autofree char *interval =
        !isfinite(mean.low) ? g_strdup("one run gives no interval")
        : mean.low < 0 && mean.value > 0 && *unit
            ? g_strdup("too noisy for an interval")
            : g_strdup_printf("95%% interval %.4g to %.4g", mean.low, mean.high);
    guint tied = list_length(answer->tied);
    g_autofree char *doubt = g_strdup_printf(" It is not shown to beat %u of the %u others.", tied,
                                             tied + list_length(answer->beaten));
    return g_strdup_printf("%.4g%s%s (%s), with %s.%s", mean.value, *unit ? " " : "", unit,
                           interval, best->name, tied ? doubt : "");
}

/* Whether two comparisons are of the same levels, and differ only in the level of `other`. */
static bool are_counterparts(const Comparison *a, const Comparison *b, const char *other)
{
    g_autoptr(cJSON) rest = json_copy(a->within);

    json_remove(rest, other);
    return text_equal(a->candidate_level, b->candidate_level) && factors_match(b->within, rest);
}

/* Factors are said to interact only where two intervals of the same ratio do not even overlap. */
static char *name_interaction(const Findings *findings, const Question *question, GStrv factors,
                              const cJSON *within)
{
    g_autoptr(GPtrArray) ratios = g_ptr_array_new();
    const Comparison *lower = NULL, *higher = NULL;
    double widest = 1;

    LIST_EACH (Comparison, one, findings->comparisons)
        if (g_strv_length(factors) == 2 && text_equal(one->factor, factors[0]) &&
            json_get(one->within, factors[1]) && text_equal(one->metric, question->metric) &&
            factors_match(one->within, within))
            g_ptr_array_add(ratios, one);
    LIST_EACH (const Comparison, a, ratios) {
        LIST_EACH (const Comparison, b, ratios) {
            double gap = b->ratio.low / a->ratio.high;
            if (gap > widest && are_counterparts(a, b, factors[1])) {
                widest = gap;
                lower = a;
                higher = b;
            }
        }
    }
    if (!lower)
        return g_strdup("The runs do not show that.");
    return g_strdup_printf("Yes. The ratio of %s to %s is %.3g with %s=%s and %.3g with %s=%s, and "
                           "their intervals do not overlap.",
                           lower->candidate_level, lower->baseline_level, lower->ratio.value,
                           factors[1], json_text(lower->within, factors[1]), higher->ratio.value,
                           factors[1], json_text(higher->within, factors[1]));
}

static char *answer_to(StudyAnswer *answer, const PlanQuestion *asked, const Findings *findings,
                       const Table *table, const Question *question)
{
    const cJSON *within = asked->when;
    const char *metric = question->metric;

    if ((asked->best || asked->of_best) && metric_direction(question, metric) == DIRECTION_UNKNOWN)
        return g_strdup_printf("It is not known whether more %s is better; give --higher_is_better "
                               "or --lower_is_better.",
                               metric);
    if (asked->best)
        return name_winner(answer, findings, table, question, asked->best, within);
    if (asked->of_best)
        return quote_best(answer, findings, table, question, asked->of_best, within);
    if (asked->interaction)
        return name_interaction(findings, question, asked->interaction, within);
    return name_largest_columns(findings->side_by_side ? findings->side_by_side->rows : NULL,
                                within);
}

void add_study(Findings *findings, const Table *table, const Question *question)
{
    const Plan *plan = question->plan;

    findings->description = g_strdup(plan->description);
    if (json_first(plan->side_by_side))
        findings->side_by_side = set_side_by_side(findings, question, plan->side_by_side);
    LIST_EACH (const PlanQuestion, asked, plan->questions) {
        StudyAnswer *answer = list_add(&findings->answers, study_answer_new());
        answer->question = g_strdup(asked->ask ? asked->ask : "");
        answer->answer = answer_to(answer, asked, findings, table, question);
    }
}
