#include "analysis/trends.h"

#include <math.h>

#include "analysis/analysis.h"
#include "analysis/comparable.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "plan/trends.h"
#include "plan/variant.h"
#include "stats/line.h"

#define CONFIDENCE 0.95
/* A slope of exactly 1 may be computed a hair under it. */
#define ROUNDING 1e-12

typedef struct {
    double x; /* first, for compare_numbers */
    const TableVariant *variant;
} Point;

/* One metric along one factor, with the other factors' levels fixed. */
typedef struct {
    const Question *question;
    const cJSON *asked, *within;
    const char *factor, *metric;
    GArray *points; /* ascending */
} Curve;

typedef struct {
    GPtrArray *arrays;
    Sample *samples;
    bool paired;
} Samples;

static void samples_clear(Samples *samples)
{
    g_ptr_array_unref(samples->arrays);
    g_free(samples->samples);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, samples_clear)

static bool row_gives(const Point *point, const char *metric, guint row)
{
    return row_counts(variant_row(point->variant, row)) &&
           !isnan(columns_get(&point->variant->metrics, metric, row));
}

static bool same_rounds(const Point *a, const Point *b, const char *metric)
{
    guint count_a = a->variant->rows->len, count_b = b->variant->rows->len;

    for (guint i = 0, j = 0;; i++, j++) {
        while (i < count_a && !row_gives(a, metric, i))
            i++;
        while (j < count_b && !row_gives(b, metric, j))
            j++;
        if (i == count_a || j == count_b)
            return i == count_a && j == count_b;

        const Row *left = variant_row(a->variant, i), *right = variant_row(b->variant, j);
        if (left->recording != right->recording || left->round != right->round)
            return false;
    }
}

static Samples take_samples(const Point *points, guint count, const char *metric)
{
    Samples taken = {g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                     g_new(Sample, count), true};

    for (guint i = 0; i < count; i++) {
        GArray *values = counted_values(points[i].variant, &points[i].variant->metrics, metric);
        g_ptr_array_add(taken.arrays, values);
        taken.samples[i] = sample_of(values);
        taken.paired = taken.paired && variant_has_rounds(points[i].variant) &&
                       same_rounds(&points[0], &points[i], metric);
    }
    return taken;
}

static cJSON *start_result(cJSON *list, const Curve *curve, const Samples *samples)
{
    cJSON *result = json_push_object(list);

    json_set_text(result, "metric", curve->metric);
    json_set_text(result, "factor", curve->factor);
    json_set_copy(result, "within", curve->within);
    json_set_number(result, "confidence", CONFIDENCE);
    json_set_bool(result, "paired", samples->paired);
    return result;
}

static void set_interval(cJSON *result, const char *key, Interval interval)
{
    cJSON *object = json_object_in(result, key);

    json_set_number(object, "value", interval.value);
    json_set_number(object, "low", interval.low);
    json_set_number(object, "high", interval.high);
}

/* Warns if the whole interval is outside the bounds; with no interval, if the estimate is. */
static void apply_bounds(cJSON *findings, cJSON *result, const Curve *curve, Interval estimate,
                         const char *what, double slack)
{
    double least = json_number(curve->asked, "min"), most = json_number(curve->asked, "max");
    bool low = fmax(estimate.value, estimate.high) + slack < least;
    bool high = fmin(estimate.value, estimate.low) - slack > most;

    if (isnan(least) && isnan(most))
        return;
    json_set_bool(result, "as_expected", !low && !high);
    if (!low && !high)
        return;

    g_autofree char *place = variant_name(curve->within, "these runs");
    cJSON *warning = json_push_object(json_list_in(findings, "warnings"));
    json_set_text(warning, "kind", "unexpected_trend");
    json_set_format(warning, "text", "For %s, the %s of %s against %s is %.3g, not at %s %g.",
                    place, what, curve->metric, curve->factor,
                    fabs(estimate.value) <= slack ? 0 : estimate.value, low ? "least" : "most",
                    low ? least : most);
    json_set_text(warning, "remedy",
                  json_text_or(curve->asked, "message", "Check what is being measured."));
    for (guint i = 0; i < curve->points->len; i++) {
        const TableVariant *variant = g_array_index(curve->points, Point, i).variant;
        json_push_text(json_list_in(warning, "variants"), variant->name);
        g_hash_table_insert(curve->question->suspects, (void *)variant,
                            g_strdup_printf("the %s of %s against %s is out of bounds", what,
                                            curve->metric, curve->factor));
    }
}

static void add_fit(cJSON *findings, const Curve *curve)
{
    const Point *points = &g_array_index(curve->points, Point, 0);
    guint count = curve->points->len;
    g_auto(Samples) taken = take_samples(points, count, curve->metric);
    g_autofree double *x = g_new(double, count);
    cJSON *fit = start_result(json_list_in(findings, "fits"), curve, &taken);

    for (guint i = 0; i < count; i++)
        x[i] = points[i].x;

    Line line = fit_line((Sample){x, count}, taken.samples, taken.paired, CONFIDENCE);
    double noise =
        ROUNDING * (fabs(line.slope.value) + fabs(line.intercept.value) / (x[count - 1] - x[0]));
    json_set_number(fit, "levels", count);
    set_interval(fit, "slope", line.slope);
    set_interval(fit, "intercept", line.intercept);
    json_set_number(fit, "r_squared", line.r_squared);
    json_set_text(fit, "trend",
                  line.slope.low > noise     ? "rises"
                  : line.slope.high < -noise ? "falls"
                                             : "none shown");
    apply_bounds(findings, fit, curve, line.slope, "slope", noise);
}

static void add_exponents(cJSON *findings, const Curve *curve)
{
    for (guint i = 1; i < curve->points->len; i++) {
        const Point *pair = &g_array_index(curve->points, Point, i - 1);
        g_auto(Samples) taken = take_samples(pair, 2, curve->metric);
        Interval exponent = local_exponent(
            pair[0].x, pair[1].x,
            ratio_of_means(taken.samples[0], taken.samples[1], taken.paired, CONFIDENCE));
        cJSON *step = start_result(json_list_in(findings, "exponents"), curve, &taken);
        json_set_number(step, "from", pair[0].x);
        json_set_number(step, "to", pair[1].x);
        set_interval(step, "exponent", exponent);
        apply_bounds(findings, step, curve, exponent, "exponent", ROUNDING);
    }
}

static GArray *usable_points(const Table *table, const Group *group, const Curve *curve)
{
    GArray *points = g_array_new(false, false, sizeof(Point));

    for (guint i = 0; i < group->members->len; i++) {
        Point point = {.variant =
                           table->variants->pdata[GPOINTER_TO_UINT(group->members->pdata[i])]};
        const cJSON *levels = point.variant->factors, *when = json_get(curve->asked, "when");
        if (is_complete(point.variant, curve->metric, curve->question) &&
            !isnan(variant_mean(point.variant, curve->metric)) &&
            text_to_number(json_text(levels, curve->factor), &point.x) &&
            factors_match(levels, cJSON_IsObject(when) ? when : NULL))
            g_array_append_val(points, point);
    }
    g_array_sort(points, compare_numbers);
    return points;
}

/* Each is whole by now, but they may differ in their clock or unit. */
static bool are_alike(const Curve *curve)
{
    for (guint i = 1; i < curve->points->len; i++) {
        const Point *pair = &g_array_index(curve->points, Point, i - 1);
        if (!are_measured_alike(pair[0].variant, pair[1].variant, curve->metric, curve->question))
            return false;
    }
    return true;
}

/* The table's factors in the form that a plan has them. */
static cJSON *levels_by_factor(const Table *table)
{
    cJSON *factors = cJSON_CreateObject();

    for (guint i = 0; i < table->variants->len; i++) {
        JSON_EACH (level, ((TableVariant *)table->variants->pdata[i])->factors)
            json_set_copy(json_push_object(json_list_in(factors, level->string)), "name", level);
    }
    return factors;
}

typedef void CurveVisitor(cJSON *findings, const Curve *curve);

static void each_curve(cJSON *findings, const Table *table, const Question *question, Curve curve,
                       CurveVisitor *visit)
{
    g_autoptr(GPtrArray) groups = question_groups(question, table, curve.factor);

    for (guint g = 0; g < groups->len; g++) {
        const Group *group = groups->pdata[g];
        g_autoptr(GArray) points = usable_points(table, group, &curve);
        curve.within = group->within;
        curve.points = points;
        if (points->len > 1 && are_alike(&curve))
            visit(findings, &curve);
    }
}

static void answer(cJSON *findings, const Table *table, const Question *question, const char *key,
                   CurveVisitor *visit)
{
    g_autoptr(cJSON) trends = trends_asked(question->options, key);
    g_autoptr(cJSON) factors = json_first(trends) ? levels_by_factor(table) : NULL;

    JSON_EACH (trend, trends) {
        const cJSON *factor = trend_factor(trend, factors);
        const char *own = json_text(trend, "metric");
        g_autoptr(cJSON) metrics = own ? json_from_words(WORDS(own)) : json_copy(question->metrics);
        JSON_EACH (metric, factor ? metrics : NULL)
            each_curve(findings, table, question,
                       (Curve){.question = question,
                               .asked = trend,
                               .factor = factor->string,
                               .metric = metric->valuestring},
                       visit);
    }
}

void add_trends(cJSON *findings, const Table *table, const Question *question)
{
    answer(findings, table, question, "fit", add_fit);
    answer(findings, table, question, "scaling", add_exponents);
}

bool trends_check_table(const cJSON *options, const Table *table, GError **err)
{
    g_autoptr(cJSON) factors = levels_by_factor(table);
    g_autoptr(GError) problem = NULL;

    return trends_check(options, factors, &problem) || fail_usage(err, "--%s", problem->message);
}
