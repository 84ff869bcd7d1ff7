#include "analysis/scaling.h"

#include <math.h>

#include "analysis/comparable.h"
#include "analysis/evidence.h"
#include "base/text.h"

#define FEWEST_SIZES 3
#define MOST_SIZES 100
#define MOST_FITS 8
#define CONFIDENCE 0.95
/* Sizes span a decade, or grow by steps like these. Levels such as 1 to 9 are settings. */
#define WIDE_SPAN 10
#define GEOMETRIC_STEP 1.9

typedef struct {
    double size; /* first, for compare_numbers */
    double mean;
    const char *name;
} Point;

/* Empty unless every level is a number above zero. */
static GArray *points_of(const Table *table, const Group *group, const char *factor,
                         const char *metric, const Question *question)
{
    GArray *points = g_array_new(false, false, sizeof(Point));

    for (guint i = 0; i < group->members->len; i++) {
        const TableVariant *variant =
            table->variants->pdata[GPOINTER_TO_UINT(group->members->pdata[i])];
        Point point = {0, trusted_mean(variant, metric, question), variant->name};
        if (!text_to_number(json_text_or(variant->factors, factor, ""), &point.size) ||
            !(point.size > 0))
            return g_array_set_size(points, 0);
        if (point.mean > 0)
            g_array_append_val(points, point);
    }
    g_array_sort(points, compare_numbers);
    return points;
}

static bool are_sizes(const Point *points, guint count)
{
    bool geometric = true;

    if (count < FEWEST_SIZES)
        return false;
    for (guint i = 1; i < count; i++)
        geometric = geometric && points[i].size >= GEOMETRIC_STEP * points[i - 1].size;
    return geometric || points[count - 1].size >= WIDE_SPAN * points[0].size;
}

static void describe_fit(cJSON *fit, const Point *points, guint count)
{
    g_autofree double *x = g_new(double, count), *y = g_new(double, count);

    for (guint i = 0; i < count; i++) {
        x[i] = log(points[i].size);
        y[i] = log(points[i].mean);
    }

    Interval slope = fit_slope((Sample){x, count}, (Sample){y, count}, CONFIDENCE);
    double intercept =
        sample_mean((Sample){y, count}) - slope.value * sample_mean((Sample){x, count});
    json_set_number(fit, "exponent", slope.value);
    json_set_number(fit, "low", slope.low);
    json_set_number(fit, "high", slope.high);
    /* Fixed costs flatten the small end, so the last step says more of what comes next. */
    json_set_number(fit, "last_exponent",
                    (y[count - 1] - y[count - 2]) / (x[count - 1] - x[count - 2]));
    for (guint kept = MIN(count, MOST_SIZES), k = 0; k < kept; k++) {
        guint i = (guint)((guint64)k * (count - 1) / MAX(kept - 1, 1));
        cJSON *point = json_push_object(json_list_in(fit, "points"));
        json_set_text(point, "variant", points[i].name);
        json_set_number(point, "size", points[i].size);
        json_set_number(point, "fitted", exp(intercept + slope.value * x[i]));
    }
}

static void fit_along(cJSON *fits, const Table *table, const Question *question, const char *factor)
{
    g_autoptr(GPtrArray) groups = question_groups(question, table, factor);
    const char *metric = json_first(question->metrics)->valuestring;

    for (guint g = 0; g < groups->len && json_length(fits) < MOST_FITS; g++) {
        const Group *group = groups->pdata[g];
        g_autoptr(GArray) points = points_of(table, group, factor, metric, question);
        if (!are_sizes((Point *)(void *)points->data, points->len))
            continue;

        cJSON *fit = json_push_object(fits);
        json_set_text(fit, "metric", metric);
        json_set_text(fit, "factor", factor);
        json_set_copy(fit, "within", group->within);
        json_set_number(fit, "groups", groups->len);
        describe_fit(fit, (Point *)(void *)points->data, points->len);
    }
}

void add_scaling(cJSON *findings, const Table *table, const Question *question)
{
    const char *unit = metric_unit(question, findings_metric(findings));
    cJSON *fits = json_list_in(findings, "scaling");

    if (!unit_is_time(unit))
        return;
    JSON_EACH (factor, json_get(findings, "naming_factors")) {
        if (!json_first(fits) &&
            !g_strv_contains(WORDS("recording", "experiment", "seed"), factor->valuestring))
            fit_along(fits, table, question, factor->valuestring);
    }
}
