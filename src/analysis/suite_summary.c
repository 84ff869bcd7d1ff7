#include "analysis/suite_summary.h"

#include <math.h>

#include "analysis/compare.h"
#include "analysis/suite.h"
#include "analysis/values.h"
#include "base/json_print.h"
#include "base/text.h"
#include "stats/blocks.h"

/* One case of one candidate, with a ratio. */
typedef struct {
    const Comparison *comparison;
    const TableVariant *baseline, *candidate;
    double sign; /* -1 where the ratio is turned over */
} Term;

/* A variant of the plan, with the cases that it reported. */
typedef struct {
    cJSON *within; /* its levels, but for the compared factor and those of the cases */
    const char *level;
    GPtrArray *labels;
    GHashTable *cases; /* label -> TableVariant */
} Side;

static void side_free(void *data)
{
    Side *side = data;

    cJSON_Delete(side->within);
    g_hash_table_unref(side->cases);
    g_ptr_array_unref(side->labels);
    g_free(side);
}

static Side *find_side(const GPtrArray *sides, const cJSON *within, const char *level)
{
    LIST_EACH (Side, side, sides)
        if (text_equal(side->level, level) && json_equal(side->within, within))
            return side;
    return NULL;
}

static GPtrArray *sides_of(const Table *table, const Question *question, const char *factor)
{
    GPtrArray *sides = g_ptr_array_new_with_free_func(side_free);
    g_autoptr(GPtrArray) shown = suite_label_factors(table, question->case_factors);

    LIST_EACH (TableVariant, variant, table->variants) {
        g_autoptr(cJSON) within = json_copy(variant->factors);
        const char *level = json_text_or(variant->factors, factor, "");
        json_remove(within, factor);
        LIST_EACH (const char, name, question->case_factors)
            json_remove(within, name);

        Side *side = find_side(sides, within, level);
        if (!side) {
            side = list_add(&sides, g_new(Side, 1));
            *side = (Side){g_steal_pointer(&within), level, g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new(g_str_hash, g_str_equal)};
        }
        g_hash_table_insert(side->cases,
                            list_add(&side->labels, case_label(shown, variant->factors)), variant);
    }
    return sides;
}

static void add_deviations(GArray *sums, const GArray *values, double weight)
{
    double mean = sample_mean(sample_of(values));

    for (guint i = 0; i < sums->len; i++)
        g_array_index(sums, double, i) += weight * (g_array_index(values, double, i) / mean - 1);
}

/*
 * The cases of one run share its luck, so they are no independent evidence. Each run is reduced to
 * the mean of its cases' relative deviations, and the rounds are the units. Relative to 1; NaN
 * unless all cases have the same rounds.
 */
static Interval spread_over_rounds(const GArray *terms, double confidence)
{
    const Term *first = &g_array_index(terms, Term, 0);
    g_auto(Samples) whole =
        take_samples(first->baseline, first->candidate, first->comparison->metric);

    for (guint i = 0; whole.paired && i < whole.baseline->len; i++)
        g_array_index(whole.baseline, double, i) = g_array_index(whole.candidate, double, i) = 1;
    for (guint i = 0; i < terms->len; i++) {
        const Term *term = &g_array_index(terms, Term, i);
        g_auto(Samples) own =
            take_samples(term->baseline, term->candidate, term->comparison->metric);
        if (!whole.paired || !own.paired || own.baseline->len != whole.baseline->len ||
            term->comparison->runs_left_out)
            return (Interval){NAN, NAN, NAN};
        add_deviations(whole.baseline, own.baseline, term->sign / terms->len);
        add_deviations(whole.candidate, own.candidate, term->sign / terms->len);
    }

    Sample a = sample_of(whole.baseline), b = sample_of(whole.candidate);
    Interval ratio = whole.layouts ? ratio_over_layouts(a, b, layouts_of(whole.layouts), confidence)
                                   : ratio_of_means(a, b, true, confidence);
    return (Interval){1, ratio.low / ratio.value, ratio.high / ratio.value};
}

/* Without rounds nothing shows how far the cases err together, so they are taken to do so fully. */
static Interval spread_at_worst(const GArray *terms, const Question *question, double confidence)
{
    double down = 0, up = 0;

    for (guint i = 0; i < terms->len; i++) {
        const Term *term = &g_array_index(terms, Term, i);
        g_autofree char *reason = NULL;
        Interval ratio = variants_ratio(term->baseline, term->candidate, term->comparison->metric,
                                        question, confidence, &reason);
        down += term->sign * log((term->sign > 0 ? ratio.low : ratio.high) / ratio.value);
        up += term->sign * log((term->sign > 0 ? ratio.high : ratio.low) / ratio.value);
    }
    return (Interval){1, exp(down / terms->len), exp(up / terms->len)};
}

static void add_geometric_mean(SuiteSummary *suite, GArray *terms, const Question *question)
{
    double sum = 0;

    for (guint i = 0; i < terms->len; i++) {
        const char *metric = g_array_index(terms, Term, i).comparison->metric;
        if (!i)
            suite->metric = g_strdup(metric);
        else if (!text_equal(suite->metric, metric))
            g_clear_pointer(&suite->metric, g_free);
    }
    for (guint i = 0; i < terms->len; i++) {
        Term *term = &g_array_index(terms, Term, i);
        term->sign = suite->metric ? 1 : metric_sign(question, term->comparison->metric);
        sum += term->sign * log(term->comparison->ratio.value);
    }
    suite->in_mean = (int)terms->len;
    if (!terms->len)
        return;

    double mean = exp(sum / terms->len);
    Interval spread = spread_over_rounds(terms, suite->confidence);
    if (isnan(spread.low))
        spread = spread_at_worst(terms, question, suite->confidence);
    suite->ratio = (Interval){mean, mean * spread.low, mean * spread.high};
}

static void list_lacking(GPtrArray **labels, const Side *side, const Side *other)
{
    *labels = g_ptr_array_new();
    LIST_EACH (const char, label, side->labels)
        if (*label && !g_hash_table_contains(other->cases, label))
            list_add(labels, g_strdup(label));
}

typedef struct {
    const Question *question;
    const char *factor;
    GHashTable *comparisons; /* a candidate's name -> that by its main metric along the factor */
    int candidates;
} Along;

static SuiteSummary *summarise(const Along *along, const Side *baseline, const Side *candidate)
{
    const Question *question = along->question;
    SuiteSummary *suite = suite_summary_new();
    g_autoptr(GArray) terms = g_array_new(false, false, sizeof(Term));

    suite->factor = g_strdup(along->factor);
    suite->baseline_level = g_strdup(baseline->level);
    suite->candidate_level = g_strdup(candidate->level);
    suite->within = json_copy(candidate->within);
    suite->confidence = adjusted_confidence(along->candidates, question->looks);
    list_lacking(&suite->added, candidate, baseline);
    list_lacking(&suite->removed, baseline, candidate);
    LIST_EACH (const char, label, candidate->labels) {
        Term term = {.baseline = g_hash_table_lookup(baseline->cases, label),
                     .candidate = g_hash_table_lookup(candidate->cases, label)};
        term.comparison = g_hash_table_lookup(along->comparisons, term.candidate->name);
        if (!*label || !term.comparison || !term.baseline)
            continue;

        const char *metric = term.comparison->metric;
        suite->cases++;
        suite->changed += verdict_differs(term.comparison->verdict);
        if (term.comparison->ratio.value > 0 &&
            (question->leading == 1 || metric_direction(question, metric) != DIRECTION_UNKNOWN))
            g_array_append_val(terms, term);
    }
    add_geometric_mean(suite, terms, question);
    return suite;
}

static const char *baseline_along(const Table *table, const Question *question, const char *factor)
{
    g_autoptr(GPtrArray) groups = question_groups(question, table, factor);

    LIST_EACH (const Group, group, groups)
        if (group->has_baseline)
            return json_text_or(group_variant(table, group, 0)->factors, factor, "");
    return "";
}

static void add_along(Findings *findings, const Table *table, const Question *question,
                      const char *factor)
{
    g_autoptr(GPtrArray) sides = sides_of(table, question, factor);
    g_autoptr(GHashTable) comparisons = g_hash_table_new(g_str_hash, g_str_equal);
    const char *level = baseline_along(table, question, factor);
    Along along = {question, factor, comparisons, 0};

    LIST_EACH (Comparison, one, findings->comparisons)
        if (one->main && text_equal(one->factor, factor))
            g_hash_table_insert(comparisons, one->candidate, one);
    LIST_EACH (const Side, side, sides)
        along.candidates += !text_equal(side->level, level);
    LIST_EACH (const Side, side, sides) {
        const Side *baseline = find_side(sides, side->within, level);
        if (baseline && baseline != side)
            list_add(&findings->suites, summarise(&along, baseline, side));
    }
}

static bool has_several_cases(const Table *table, const Question *question)
{
    LIST_EACH (const TableVariant, variant, table->variants)
        LIST_EACH (const char, factor, question->case_factors)
            if (!text_equal(json_text(variant->factors, factor),
                            json_text(table_variant(table, 0)->factors, factor)))
                return true;
    return false;
}

void add_suites(Findings *findings, const Table *table, const Question *question)
{
    if (!has_several_cases(table, question))
        return;
    findings->case_factors = list_copy(NULL, question->case_factors);
    LIST_EACH (const char, factor, question->factors)
        add_along(findings, table, question, factor);
}
