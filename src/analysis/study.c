#include "analysis/study.h"

#include <fnmatch.h>
#include <math.h>

#include "analysis/compare.h"
#include "analysis/evidence.h"
#include "base/text.h"
#include "plan/variant.h"

#define SMALLEST_SHARE_NAMED 0.1

/* The sum of the means of the metrics that match the pattern; NaN if none does. */
static double column_value(const cJSON *variant, const cJSON *column)
{
    double sum = NAN;

    JSON_EACH (metric, cJSON_IsString(column) ? json_get(variant, "metrics") : NULL) {
        double mean = json_number(metric, "mean");
        if (!isnan(mean) && fnmatch(column->valuestring, metric->string, 0) == 0)
            sum = isnan(sum) ? mean : sum + mean;
    }
    return sum;
}

/* {candidate's name: baseline's name}, along the first factor. */
static GHashTable *baselines_by_candidate(const cJSON *findings, const Question *question)
{
    GHashTable *baselines = g_hash_table_new(g_str_hash, g_str_equal);
    const char *factor = cJSON_GetStringValue(json_first(question->by));

    JSON_EACH (comparison, json_get(findings, "comparisons")) {
        if (text_equal(json_text(comparison, "factor"), factor) &&
            !isnan(json_number(comparison, "ratio")))
            g_hash_table_insert(baselines, (void *)json_text(comparison, "candidate"),
                                (void *)json_text(comparison, "baseline"));
    }
    return baselines;
}

static void add_side_by_side(cJSON *findings, const Question *question, const cJSON *columns)
{
    g_autoptr(GHashTable) variants = variants_by_name(findings),
                          baselines = baselines_by_candidate(findings, question);
    cJSON *table = json_object_in(findings, "side_by_side");

    JSON_EACH (column, columns)
        json_set_text(json_object_in(table, "units"), column->string,
                      metric_unit(question, column->valuestring ? column->valuestring : ""));
    json_set_copy(table, "factor", json_first(question->by));
    JSON_EACH (variant, json_get(findings, "variants")) {
        const char *against = g_hash_table_lookup(baselines, json_text(variant, "name"));
        const cJSON *baseline = against ? g_hash_table_lookup(variants, against) : NULL;
        cJSON *row = json_push_object(json_list_in(table, "rows"));
        json_set_text(row, "variant", json_text(variant, "name"));
        json_set_copy(row, "factors", json_get(variant, "factors"));
        json_set_text(row, "baseline", json_text(baseline, "name"));
        JSON_EACH (column, columns) {
            double value = column_value(variant, column), before = column_value(baseline, column);
            json_set_number(json_object_in(row, "means"), column->string, value);
            if (baseline)
                json_set_number(json_object_in(row, "percent"), column->string,
                                100 * (value - before) / before);
        }
    }
}

static int largest_first(const void *left, const void *right)
{
    double a = json_value(*(cJSON *const *)left), b = json_value(*(cJSON *const *)right);
    return (a < b) - (a > b);
}

static char *name_largest_columns(const cJSON *findings, const cJSON *within)
{
    g_autoptr(cJSON) sums = cJSON_CreateObject();
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    GString *answer = g_string_new(NULL);
    double total = 0;

    JSON_EACH (row, json_at(findings, "side_by_side", "rows", NULL)) {
        JSON_EACH (mean, factors_match(json_get(row, "factors"), within) ? json_get(row, "means")
                                                                         : NULL) {
            double value = fmax(json_value(mean), 0);
            json_set_number(sums, mean->string, fmax(json_number(sums, mean->string), 0) + value);
            total += value;
        }
    }
    JSON_EACH (sum, sums)
        g_ptr_array_add(ranked, sum);
    g_ptr_array_sort(ranked, largest_first);
    for (guint i = 0;
         i < ranked->len && json_value(ranked->pdata[i]) / total >= SMALLEST_SHARE_NAMED; i++)
        g_string_append_printf(answer, "%s%s (%.0f%% of the time)", i ? " and " : "In ",
                               ((cJSON *)ranked->pdata[i])->string,
                               100 * json_value(ranked->pdata[i]) / total);
    return g_string_free(g_string_append(answer, answer->len ? "." : "The runs do not show."),
                         false);
}

static const cJSON *best_variant(const cJSON *findings, const Question *question,
                                 const cJSON *within)
{
    const char *metric = json_first(question->metrics)->valuestring;
    double sign = metric_sign(question, metric), least = INFINITY;
    const cJSON *best = NULL;

    JSON_EACH (variant, json_get(findings, "variants")) {
        double score = sign * json_value(json_at(variant, "metrics", metric, "mean", NULL));
        if (score < least && !json_yes(variant, "unranked") &&
            factors_match(json_get(variant, "factors"), within)) {
            least = score;
            best = variant;
        }
    }
    return best;
}

/* The lowest mean wins only over those that it is shown to beat. */
static char *name_winner(const cJSON *findings, const Table *table, const Question *question,
                         const char *factor, const cJSON *within)
{
    const cJSON *best = best_variant(findings, question, within);
    const char *level = json_text(json_get(best, "factors"), factor);
    g_autoptr(cJSON) options = json_copy(question->options), against_best = cJSON_CreateObject();
    g_autoptr(GHashTable) variants = variants_by_name(findings);
    g_autoptr(cJSON) tied = cJSON_CreateArray(), beaten = cJSON_CreateArray();

    json_set_text(options, "by", factor);
    json_set_text(options, "baseline", level);

    g_autoptr(Question) narrowed = level ? question_new(table, options, NULL) : NULL;
    if (!narrowed)
        return g_strdup("The runs do not show.");
    add_comparisons(against_best, table, narrowed, true);
    JSON_EACH (comparison, json_get(against_best, "comparisons")) {
        const char *other = json_text(comparison, "candidate_level"),
                   *verdict = json_text(comparison, "verdict");
        const cJSON *rival = g_hash_table_lookup(variants, json_text(comparison, "candidate"));
        if (!text_equal(json_text(comparison, "baseline"), json_text(best, "name")) ||
            !factors_match(json_get(rival, "factors"), within))
            continue;
        if (text_equal(verdict, "worse"))
            json_push_format(beaten, "%s (%.3g×)", other, json_number(comparison, "ratio"));
        else if (!text_equal(verdict, "failed") || !json_yes(rival, "unranked"))
            json_push_text(tied, other);
    }

    g_autofree char *rivals = json_join(tied, ", "), *losers = json_join(beaten, ", ");
    return g_strconcat(level, *losers ? ", ahead of " : "", losers,
                       *rivals ? "; not shown to beat " : "", rivals, ".", NULL);
}

static char *quote_best(const cJSON *findings, const Question *question, const char *metric,
                        const cJSON *within)
{
    const cJSON *best = best_variant(findings, question, within),
                *figures = json_at(best, "metrics", metric, NULL);
    const char *unit = metric_unit(question, metric);
    g_autofree char *interval =
        isnan(json_number(figures, "low"))
            ? g_strdup("one run gives no interval")
            : g_strdup_printf("95%% interval %.4g to %.4g", json_number(figures, "low"),
                              json_number(figures, "high"));

    if (isnan(json_number(figures, "mean")))
        return g_strdup("The runs do not show.");
    return g_strdup_printf("%.4g%s%s (%s), with %s.", json_number(figures, "mean"),
                           *unit ? " " : "", unit, interval, json_text(best, "name"));
}

/* Whether two comparisons are of the same levels, and differ only in the level of `other`. */
static bool are_counterparts(const cJSON *a, const cJSON *b, const char *other)
{
    g_autoptr(cJSON) rest = json_copy(json_get(a, "within"));

    json_remove(rest, other);
    return text_equal(json_text(a, "candidate_level"), json_text(b, "candidate_level")) &&
           factors_match(json_get(b, "within"), rest);
}

/* Factors are said to interact only where two intervals of the same ratio do not even overlap. */
static char *name_interaction(const cJSON *findings, const Question *question, const cJSON *pair,
                              const cJSON *within)
{
    g_auto(GStrv) factors = json_words(pair);
    g_autoptr(GPtrArray) ratios = g_ptr_array_new();
    const cJSON *lower = NULL, *higher = NULL;
    double widest = 1;

    JSON_EACH (one, g_strv_length(factors) == 2 ? json_get(findings, "comparisons") : NULL) {
        if (text_equal(json_text(one, "factor"), factors[0]) &&
            json_at(one, "within", factors[1], NULL) &&
            text_equal(json_text(one, "metric"), json_first(question->metrics)->valuestring) &&
            factors_match(json_get(one, "within"), within))
            g_ptr_array_add(ratios, one);
    }
    for (guint i = 0; i < ratios->len; i++) {
        for (guint j = 0; j < ratios->len; j++) {
            double gap =
                json_number(ratios->pdata[j], "low") / json_number(ratios->pdata[i], "high");
            if (gap > widest && are_counterparts(ratios->pdata[i], ratios->pdata[j], factors[1])) {
                widest = gap;
                lower = ratios->pdata[i];
                higher = ratios->pdata[j];
            }
        }
    }
    if (!lower)
        return g_strdup("The runs do not show that.");
    return g_strdup_printf("Yes. The ratio of %s to %s is %.3g with %s=%s and %.3g with %s=%s, and "
                           "their intervals do not overlap.",
                           json_text(lower, "candidate_level"), json_text(lower, "baseline_level"),
                           json_number(lower, "ratio"), factors[1],
                           json_text(json_get(lower, "within"), factors[1]),
                           json_number(higher, "ratio"), factors[1],
                           json_text(json_get(higher, "within"), factors[1]));
}

static char *answer_to(const cJSON *asked, const cJSON *findings, const Table *table,
                       const Question *question)
{
    const cJSON *within = cJSON_IsObject(json_get(asked, "when")) ? json_get(asked, "when") : NULL;
    const char *metric = json_first(question->metrics)->valuestring;

    if ((json_text(asked, "best") || json_text(asked, "of_best")) &&
        metric_direction(question, metric) == DIRECTION_UNKNOWN)
        return g_strdup_printf("It is not known whether more %s is better; give --higher_is_better "
                               "or --lower_is_better.",
                               metric);
    if (json_text(asked, "best"))
        return name_winner(findings, table, question, json_text(asked, "best"), within);
    if (json_text(asked, "of_best"))
        return quote_best(findings, question, json_text(asked, "of_best"), within);
    if (json_get(asked, "interaction"))
        return name_interaction(findings, question, json_get(asked, "interaction"), within);
    return name_largest_columns(findings, within);
}

void add_study(cJSON *findings, const Table *table, const Question *question)
{
    const cJSON *columns = json_get(question->options, "side_by_side");

    json_set_text(findings, "description", json_text(question->options, "description"));
    if (cJSON_IsObject(columns) && json_first(columns))
        add_side_by_side(findings, question, columns);
    JSON_EACH (asked, json_get(question->options, "questions")) {
        g_autofree char *text = answer_to(asked, findings, table, question);
        cJSON *answer = json_push_object(json_list_in(findings, "answers"));
        json_set_text(answer, "question", json_text_or(asked, "ask", ""));
        json_set_text(answer, "answer", text);
    }
}
