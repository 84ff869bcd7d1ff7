#include "analysis/pareto.h"

#include <math.h>

#include "analysis/analysis.h"
#include "analysis/comparable.h"
#include "analysis/search.h"
#include "analysis/summary.h"

typedef struct {
    const Entrant *entrant;
    double other;
    double costs[2]; /* of the other metric and the first, signed so that less is better */
} Point;

static double other_value(const TableVariant *variant, const char *metric)
{
    double mean = variant_mean(variant, metric);
    return isnan(mean) ? json_number(json_get(variant->details, "compile"), metric) : mean;
}

static bool any_has(const GArray *entrants, const char *metric)
{
    for (guint i = 0; i < entrants->len; i++) {
        if (!isnan(other_value(g_array_index(entrants, Entrant, i).variant, metric)))
            return true;
    }
    return false;
}

const char *pareto_metric(const GArray *entrants, const Question *question, bool searched)
{
    const char *asked = json_text(question->options, "pareto");

    if (metric_direction(question, json_first(question->metrics)->valuestring) ==
            DIRECTION_UNKNOWN ||
        (asked && metric_direction(question, asked) == DIRECTION_UNKNOWN))
        return NULL;
    if (asked || !searched)
        return asked;
    return any_has(entrants, "code_size")     ? "code_size"
           : any_has(entrants, "binary_size") ? "binary_size"
                                              : NULL;
}

static int cheapest_first(const void *left, const void *right)
{
    const double *a = ((const Point *)left)->costs, *b = ((const Point *)right)->costs;
    int key = a[0] == b[0];
    return (a[key] > b[key]) - (a[key] < b[key]);
}

static GArray *sorted_points(const GArray *entrants, const Question *question, const char *metric,
                             const char *against)
{
    GArray *points = g_array_new(false, false, sizeof(Point));
    double other_sign = metric_sign(question, against), sign = metric_sign(question, metric);

    for (guint i = 0; i < entrants->len; i++) {
        const Entrant *entrant = &g_array_index(entrants, Entrant, i);
        double other = other_value(entrant->variant, against);
        if (columns_find(&entrant->variant->metrics, against) &&
            !is_complete(entrant->variant, against, question))
            continue;
        Point point = {entrant, other, {other_sign * other, sign * entrant->value}};
        if (!isnan(other) && !isnan(entrant->value))
            g_array_append_val(points, point);
    }
    g_array_sort(points, cheapest_first);
    return points;
}

void add_pareto(cJSON *findings, const GArray *entrants, const Question *question,
                const char *against)
{
    const char *metric = json_first(question->metrics)->valuestring;
    g_autoptr(GArray) points = sorted_points(entrants, question, metric, against);
    cJSON *pareto = json_object_in(findings, "pareto"), *listed = json_list_in(pareto, "points");
    const Point *best = NULL;

    json_set_text(pareto, "metric", metric);
    json_set_text(pareto, "unit", metric_unit(question, metric));
    json_set_text(pareto, "against", against);
    json_set_text(pareto, "against_unit", metric_unit(question, against));
    for (guint i = 0; i < points->len; i++) {
        const Point *point = &g_array_index(points, Point, i);
        bool on_front = !best || point->costs[1] < best->costs[1] || !cheapest_first(point, best);
        cJSON *one = json_push_object(listed);
        json_set_text(one, "name", point->entrant->variant->name);
        json_set_number(one, "value", point->entrant->value);
        json_set_number(one, "against", point->other);
        json_set_bool(one, "on_front", on_front);
        json_set_bool(one, "baseline", point->entrant->is_baseline);
        best = on_front ? point : best;
    }
}
