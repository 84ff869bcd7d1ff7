#include "analysis/pareto.h"

#include <math.h>

#include "analysis/comparable.h"
#include "analysis/values.h"

typedef struct {
    const Candidate *candidate;
    double other;
    double costs[2]; /* of the other metric and the first, signed so that less is better */
} Point;

static double other_value(const TableVariant *variant, const char *metric)
{
    double mean = variant_mean(variant, metric);
    g_autoptr(cJSON) of_build =
        isnan(mean) ? compile_result_json(variant->description->compile) : NULL;

    return of_build ? json_number(of_build, metric) : mean;
}

static bool any_has(const GArray *candidates, const char *metric)
{
    for (guint i = 0; i < candidates->len; i++) {
        if (!isnan(other_value(g_array_index(candidates, Candidate, i).variant, metric)))
            return true;
    }
    return false;
}

static const char *second_metric(const GArray *candidates, const Question *question, bool searched)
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

static int cheapest_first(const void *left, const void *right)
{
    const double *a = ((const Point *)left)->costs, *b = ((const Point *)right)->costs;
    int key = a[0] == b[0];
    return (a[key] > b[key]) - (a[key] < b[key]);
}

static GArray *sorted_points(const GArray *candidates, const Question *question,
                             const char *against)
{
    GArray *points = g_array_new(false, false, sizeof(Point));
    double other_sign = metric_sign(question, against),
           sign = metric_sign(question, question->metric);

    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        double other = other_value(candidate->variant, against);
        if (columns_find(&candidate->variant->metrics, against) &&
            !is_complete(candidate->variant, against, question))
            continue;
        Point point = {candidate, other, {other_sign * other, sign * candidate->value}};
        if (!isnan(other) && !isnan(candidate->value))
            g_array_append_val(points, point);
    }
    g_array_sort(points, cheapest_first);
    return points;
}

Pareto *pareto_front(const GArray *candidates, const Question *question, bool searched)
{
    const char *against = second_metric(candidates, question, searched);
    const Point *best = NULL;

    if (!against)
        return NULL;

    g_autoptr(GArray) points = sorted_points(candidates, question, against);
    Pareto *pareto = pareto_new();
    *pareto = (Pareto){.points = g_ptr_array_new(),
                       .metric = g_strdup(question->metric),
                       .unit = g_strdup(metric_unit(question, question->metric)),
                       .against = g_strdup(against),
                       .against_unit = g_strdup(metric_unit(question, against))};
    for (guint i = 0; i < points->len; i++) {
        const Point *point = &g_array_index(points, Point, i);
        const Candidate *candidate = point->candidate;
        bool on_front = !best || point->costs[1] < best->costs[1] || !cheapest_first(point, best);
        ParetoPoint *listed = list_add(&pareto->points, pareto_point_new());
        *listed = (ParetoPoint){g_strdup(candidate->variant->name), candidate->value, point->other,
                                on_front, candidate->is_baseline};
        best = on_front ? point : best;
    }
    return pareto;
}
