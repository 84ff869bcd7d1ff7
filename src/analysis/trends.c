#include "analysis/trends.h"

#include <math.h>

#include "analysis/comparable.h"
#include "analysis/values.h"
#include "base/text.h"
#include "plan/levels.h"
#include "plan/trends.h"
#include "plan/variant.h"
#include "stats/line.h"

#define CONFIDENCE 0.95
/* A slope of exactly 1 may be computed a hair under it. */
#define ROUNDING 1e-12

#define FEWEST_SIZES 3
#define MOST_SIZES 100
#define MOST_POWER_LAWS 8
/* Sizes span a decade, or grow by steps like these. Levels such as 1 to 9 are settings. */
#define WIDE_SPAN 10
#define GEOMETRIC_STEP 1.9
/* A power law that is further than this factor from a mean does not describe the means. */
#define WORST_MISS 1.5

typedef struct {
    double x; /* first, for compare_numbers */
    const TableVariant *variant;
    GArray *values; /* of the runs that count */
} Point;

/* One metric along one factor, with the other factors' levels fixed. */
typedef struct {
    const Question *question;
    const PlanTrend *asked; /* NULL for a power law */
    const char *factor, *metric;
    const cJSON *within;
    int siblings;         /* how many such curves there are */
    GArray *points;       /* ascending; only those of whole evidence */
    bool positive_levels; /* even those of the variants that are left out */
} Curve;

static bool same_rounds(const Point *a, const Point *b, const char *metric)
{
    g_auto(Samples) shared = take_samples(a->variant, b->variant, metric);
    return shared.paired && shared.baseline->len == MAX(a->values->len, b->values->len);
}

static void point_clear(void *point)
{
    g_array_unref(((Point *)point)->values);
}

static TrendScope scope_of(const Curve *curve, const Point *points, guint count)
{
    bool paired = true;

    for (guint i = 1; paired && i < count; i++)
        paired = same_rounds(&points[0], &points[i], curve->metric);
    return (TrendScope){g_strdup(curve->metric), g_strdup(curve->factor), json_copy(curve->within),
                        CONFIDENCE, paired};
}

/* Warns if the whole interval is outside the bounds; with no interval, if the estimate is. */
static Maybe apply_bounds(Findings *findings, const Curve *curve, Interval estimate,
                          const char *what, double slack)
{
    const PlanTrend *asked = curve->asked;

    if (!asked)
        return MAYBE_UNKNOWN;

    bool low = fmax(estimate.value, estimate.high) + slack < asked->min;
    bool high = fmin(estimate.value, estimate.low) - slack > asked->max;

    if (!low && !high)
        return isnan(asked->min) && isnan(asked->max) ? MAYBE_UNKNOWN : MAYBE_YES;

    g_autofree char *place = variant_name(curve->within, "these runs");
    char *text = g_strdup_printf("For %s, the %s of %s against %s is %.3g, not at %s %g.", place,
                                 what, curve->metric, curve->factor,
                                 fabs(estimate.value) <= slack ? 0 : estimate.value,
                                 low ? "least" : "most", low ? asked->min : asked->max);
    Warning *warning =
        findings_warn(findings, "unexpected_trend", text,
                      asked->message ? asked->message : "Check what is being measured.");
    for (guint i = 0; i < curve->points->len; i++) {
        const TableVariant *variant = g_array_index(curve->points, Point, i).variant;
        list_add(&warning->variants, g_strdup(variant->name));
        g_hash_table_insert(curve->question->suspects, (void *)variant,
                            g_strdup_printf("the %s of %s against %s is out of bounds", what,
                                            curve->metric, curve->factor));
    }
    return MAYBE_NO;
}

static void add_fit(Findings *findings, const Curve *curve)
{
    const Point *points = &g_array_index(curve->points, Point, 0);
    guint count = curve->points->len;
    g_autofree double *x = g_new(double, count);
    g_autofree Sample *samples = g_new(Sample, count);
    LineFit *fit = list_add(&findings->fits, line_fit_new());

    for (guint i = 0; i < count; i++) {
        x[i] = points[i].x;
        samples[i] = sample_of(points[i].values);
    }
    fit->scope = scope_of(curve, points, count);

    Line line = fit_line((Sample){x, count}, samples, fit->scope.paired, CONFIDENCE);
    double noise =
        ROUNDING * (fabs(line.slope.value) + fabs(line.intercept.value) / (x[count - 1] - x[0]));
    fit->levels = (int)count;
    fit->slope = line.slope;
    fit->intercept = line.intercept;
    fit->r_squared = line.r_squared;
    fit->trend = line.slope.low > noise     ? SLOPE_RISES
                 : line.slope.high < -noise ? SLOPE_FALLS
                                            : SLOPE_NOT_SHOWN;
    fit->as_expected = apply_bounds(findings, curve, line.slope, "slope", noise);
}

static void add_exponents(Findings *findings, const Curve *curve)
{
    for (guint i = 1; i < curve->points->len; i++) {
        const Point *pair = &g_array_index(curve->points, Point, i - 1);
        TrendScope scope = scope_of(curve, pair, 2);
        Interval exponent =
            local_exponent(pair[0].x, pair[1].x,
                           ratio_of_means(sample_of(pair[0].values), sample_of(pair[1].values),
                                          scope.paired, CONFIDENCE));
        LocalExponent *step = list_add(&findings->exponents, local_exponent_new());
        *step = (LocalExponent){scope, pair[0].x, pair[1].x, exponent,
                                apply_bounds(findings, curve, exponent, "exponent", ROUNDING)};
    }
}

static bool are_sizes(const Point *points, guint count)
{
    bool geometric = true;

    if (count < FEWEST_SIZES)
        return false;
    for (guint i = 1; i < count; i++)
        geometric = geometric && points[i].x >= GEOMETRIC_STEP * points[i - 1].x;
    return geometric || points[count - 1].x >= WIDE_SPAN * points[0].x;
}

static void add_power_law(Findings *findings, const Curve *curve)
{
    const Point *points = &g_array_index(curve->points, Point, 0);
    guint count = curve->points->len;

    if (!curve->positive_levels || !are_sizes(points, count) ||
        findings->scaling->len == MOST_POWER_LAWS)
        return;

    g_autofree double *x = g_new(double, count), *y = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        x[i] = log(points[i].x);
        y[i] = log(sample_mean(sample_of(points[i].values)));
    }

    Interval slope = fit_slope((Sample){x, count}, (Sample){y, count}, CONFIDENCE);
    double intercept =
        sample_mean((Sample){y, count}) - slope.value * sample_mean((Sample){x, count});
    PowerLaw *law = list_add(&findings->scaling, power_law_new());
    *law = (PowerLaw){.metric = g_strdup(curve->metric),
                      .factor = g_strdup(curve->factor),
                      .within = json_copy(curve->within),
                      .groups = curve->siblings,
                      .exponent = slope};
    /* Fixed costs flatten the small end, so the last step says more of what comes next. */
    law->last_exponent = (y[count - 1] - y[count - 2]) / (x[count - 1] - x[count - 2]);
    law->first_exponent = (y[1] - y[0]) / (x[1] - x[0]);
    for (guint i = 0; i < count; i++)
        law->misses |= fabs(intercept + slope.value * x[i] - y[i]) > log(WORST_MISS);
    for (guint kept = MIN(count, MOST_SIZES), k = 0; k < kept; k++) {
        guint i = (guint)((guint64)k * (count - 1) / MAX(kept - 1, 1));
        PowerLawPoint *point = list_add(&law->points, power_law_point_new());
        *point = (PowerLawPoint){g_strdup(points[i].variant->name), points[i].x,
                                 exp(intercept + slope.value * x[i])};
    }
}

/* A trend that was asked for decides who is suspect, so it cannot leave suspects out. */
static bool takes_part(const Curve *curve, const TableVariant *variant)
{
    if (!curve->asked)
        return trusted_mean(variant, curve->metric, curve->question) > 0;
    return factors_match(variant->factors, curve->asked->when) &&
           is_complete(variant, curve->metric, curve->question) &&
           !isnan(variant_mean(variant, curve->metric));
}

static void find_points(Curve *curve, const Table *table, const Group *group)
{
    g_array_set_size(curve->points, 0);
    curve->within = group->within;
    curve->positive_levels = true;
    for (guint i = 0; i < group->members->len; i++) {
        Point point = {.variant = group_variant(table, group, i)};
        bool numeric =
            text_to_number(json_text_or(point.variant->factors, curve->factor, ""), &point.x);
        curve->positive_levels &= numeric && point.x > 0;
        if (!numeric || !takes_part(curve, point.variant))
            continue;
        point.values = counted_values(point.variant, &point.variant->metrics, curve->metric);
        g_array_append_val(curve->points, point);
    }
    g_array_sort(curve->points, compare_numbers);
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
static GPtrArray *factors_of(const Table *table)
{
    GPtrArray *factors = g_ptr_array_new();

    LIST_EACH (const TableVariant, variant, table->variants) {
        JSON_EACH (level, variant->factors) {
            Factor *factor = list_find(factors, level->string);
            if (!factor) {
                factor = list_add(&factors, g_new0(Factor, 1));
                factor->name = g_strdup(level->string);
            }
            ((Level *)list_add(&factor->levels, g_new0(Level, 1)))->name = json_scalar_text(level);
        }
    }
    return factors;
}

typedef void CurveVisitor(Findings *findings, const Curve *curve);

static void each_curve(Findings *findings, const Table *table, Curve curve, CurveVisitor *visit)
{
    g_autoptr(GPtrArray) groups = question_groups(curve.question, table, curve.factor);
    g_autoptr(GArray) points = curve.points = g_array_new(false, false, sizeof(Point));

    g_array_set_clear_func(points, point_clear);
    curve.siblings = (int)groups->len;
    LIST_EACH (const Group, group, groups) {
        find_points(&curve, table, group);
        if (points->len > 1 && (!curve.asked || are_alike(&curve)))
            visit(findings, &curve);
    }
}

static void follow(Findings *findings, const Table *table, const Question *question,
                   const GPtrArray *trends, CurveVisitor *visit)
{
    GPtrArray *factors = list_length(trends) ? factors_of(table) : NULL;

    LIST_EACH (const PlanTrend, trend, trends) {
        const Factor *factor = trend_find_factor(trend, factors);
        for (guint i = 0; factor && i < (trend->metric ? 1 : question->compared->len); i++) {
            Curve curve = {.question = question, .asked = trend, .factor = factor->name};
            curve.metric = trend->metric ? trend->metric : question->compared->pdata[i];
            each_curve(findings, table, curve, visit);
        }
    }
    list_free(&factor_type, factors);
}

void add_trends(Findings *findings, const Table *table, const Question *question)
{
    follow(findings, table, question, question->plan->fit, add_fit);
    follow(findings, table, question, question->plan->scaling, add_exponents);
}

void add_power_laws(Findings *findings, const Table *table, const Question *question)
{
    findings->scaling = g_ptr_array_new();
    if (!is_time_unit(metric_unit(question, question->metric)))
        return;
    LIST_EACH (const char, factor, findings->naming_factors)
        if (!findings->scaling->len &&
            !g_strv_contains(WORDS("recording", "experiment", "seed"), factor))
            each_curve(findings, table,
                       (Curve){.question = question, .factor = factor, .metric = question->metric},
                       add_power_law);
}

bool trends_check_table(const cJSON *options, const Table *table, GError **err)
{
    g_autoptr(Plan) given = plan_read(options);
    GPtrArray *factors =
        list_length(given->fit) || list_length(given->scaling) ? factors_of(table) : NULL;
    g_autoptr(GError) problem = NULL;
    bool good = trends_fit_factors(given, factors, &problem);

    list_free(&factor_type, factors);
    return good || fail_usage(err, "--%s", problem->message);
}
