#include "analysis/pareto.h"

#include <math.h>

#include "analysis/comparable.h"
#include "analysis/values.h"

static double other_value(const TableVariant *variant, const char *metric)
{
    double mean = variant_mean(variant, metric);
    g_autoptr(cJSON) of_build =
        isnan(mean) ? compile_result_json(variant->description->compile) : NULL;

    return of_build ? json_number(of_build, metric) : mean;
}

static bool any_has(const GPtrArray *candidates, const char *metric)
{
    LIST_EACH (const Candidate, candidate, candidates)
        if (!isnan(other_value(candidate->variant, metric)))
            return true;
    return false;
}

static const char *second_metric(const GPtrArray *candidates, const Question *question,
                                 bool searched)
{
    const char *asked = question->plan->pareto;

    if (metric_direction(question, question->metric) == DIRECTION_UNKNOWN ||
        (asked && metric_direction(question, asked) == DIRECTION_UNKNOWN))
        return NULL;
    if (asked || !searched)
        return asked;
    return any_has(candidates, "code_size")     ? "code_size"
           : any_has(candidates, "binary_size") ? "binary_size"
                                                : NULL;
}

/* What to multiply each of a point's figures by, so that less is better. */
typedef struct {
    int value, against;
} Signs;

static int best_first(const void *left, const void *right, void *data)
{
    const ParetoPoint *a = *(ParetoPoint *const *)left, *b = *(ParetoPoint *const *)right;
    const Signs *signs = data;

    return a->against != b->against ? signs->against * compare_numbers(&a->against, &b->against)
                                    : signs->value * compare_numbers(&a->value, &b->value);
}

static void add_point(Pareto *pareto, const Candidate *candidate, const Question *question)
{
    const TableVariant *variant = candidate->variant;
    double other = other_value(variant, pareto->against);

    if (isnan(other) || isnan(candidate->value) ||
        (columns_find(&variant->metrics, pareto->against) &&
         !is_complete(variant, pareto->against, question)))
        return;

    ParetoPoint *point = list_add(&pareto->points, pareto_point_new());
    *point = (ParetoPoint){g_strdup(variant->name), candidate->value, other,
                           .baseline = candidate->is_baseline};
}

Pareto *pareto_front(const GPtrArray *candidates, const Question *question, bool searched)
{
    const char *metric = question->metric, *against = second_metric(candidates, question, searched);
    const ParetoPoint *best = NULL;

    if (!against)
        return NULL;

    Signs signs = {(int)metric_sign(question, metric), (int)metric_sign(question, against)};
    Pareto *pareto = pareto_new();
    *pareto = (Pareto){.points = g_ptr_array_new(),
                       .metric = g_strdup(metric),
                       .unit = g_strdup(metric_unit(question, metric)),
                       .against = g_strdup(against),
                       .against_unit = g_strdup(metric_unit(question, against))};
    LIST_EACH (const Candidate, candidate, candidates)
        add_point(pareto, candidate, question);
    g_ptr_array_sort_with_data(pareto->points, best_first, &signs);
    LIST_EACH (ParetoPoint, point, pareto->points) {
        point->on_front = !best || signs.value * point->value < signs.value * best->value ||
                          !best_first(&point, &best, &signs);
        best = point->on_front ? point : best;
    }
    return pareto;
}
