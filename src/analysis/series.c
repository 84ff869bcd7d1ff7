#include "analysis/series.h"

#include <math.h>

#include "base/text.h"

#define MOST_STEPS 500

typedef struct {
    double step; /* first, for compare_numbers */
    guint row;
} Visit;

static GArray *visits_in_order(const TableVariant *variant)
{
    GArray *visits = g_array_sized_new(false, false, sizeof(Visit), variant->rows->len);
    bool ascending = true;

    for (guint i = 0; i < variant->rows->len; i++) {
        Visit visit = {variant_row(variant, i)->step, i};
        if (!row_counts(variant_row(variant, i)) || isnan(visit.step))
            continue;
        ascending &=
            !visits->len || g_array_index(visits, Visit, visits->len - 1).step <= visit.step;
        g_array_append_val(visits, visit);
    }
    if (!ascending)
        g_array_sort(visits, compare_numbers);
    return visits;
}

/* Where each step's visits start, and then where the last one's end. */
static GArray *step_starts(const GArray *visits)
{
    GArray *starts = g_array_sized_new(false, false, sizeof(guint), visits->len + 1);

    for (guint i = 0; i <= visits->len; i++) {
        if (!i || i == visits->len ||
            g_array_index(visits, Visit, i).step != g_array_index(visits, Visit, i - 1).step)
            g_array_append_val(starts, i);
    }
    return starts;
}

/* Neighbouring rows of one step, as for training and validation, count once. */
static guint count_steps(const TableVariant *variant)
{
    double latest = NAN;
    guint count = 0;

    for (guint i = 0; i < variant->rows->len; i++) {
        const Row *row = variant_row(variant, i);
        count += row_counts(row) && !isnan(row->step) && row->step != latest;
        latest = row_counts(row) && !isnan(row->step) ? row->step : latest;
    }
    return count;
}

/* NaN if none of these visits has a value. */
static double mean_over(const GArray *column, const GArray *visits, guint from, guint to)
{
    double sum = 0, count = 0;

    for (guint i = from; i < to; i++) {
        guint row = g_array_index(visits, Visit, i).row;
        double value = row < column->len ? g_array_index(column, double, row) : NAN;
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    return count > 0 ? sum / count : NAN;
}

/* Zeros to be filled in, in place of any series that the metric had. */
static GArray *start_series(VariantSummary *summary, const char *metric, guint length)
{
    MeanSeries *series = list_find(summary->series, metric);

    if (!series) {
        series = list_add(&summary->series, g_new(MeanSeries, 1));
        *series =
            (MeanSeries){g_strdup(metric), g_array_sized_new(false, true, sizeof(double), length)};
    }
    return g_array_set_size(g_array_set_size(series->means, 0), length);
}

/*
 * A long series is cut into equal stretches, each given as its mean at its middle step. Picking
 * single steps instead would lose a metric that is logged only now and then.
 */
static void add_steps(VariantSummary *summary, const TableVariant *variant)
{
    g_autoptr(GArray) visits = visits_in_order(variant), starts = step_starts(visits);
    guint total = starts->len - 1, shown = MIN(total, MOST_STEPS), bounds[MOST_STEPS + 1] = {0};

    if (!total)
        return;

    StepAxis *steps = summary->steps = step_axis_new();
    *steps = (StepAxis){g_strdup(variant_step_name(variant)), (int)total, (int)count_steps(variant),
                        g_array_sized_new(false, false, sizeof(double), shown)};
    for (guint i = 0; i < shown; i++) {
        bounds[i + 1] = g_array_index(starts, guint, (guint64)(i + 1) * total / shown);
        g_array_append_val(steps->values,
                           g_array_index(visits, Visit, (bounds[i] + bounds[i + 1]) / 2).step);
    }
    LIST_EACH (const char, name, variant->metrics.names) {
        const GArray *column = variant_reading(variant, name) == READ_AT_END
                                   ? variant_logged(variant, name)
                                   : columns_find(&variant->metrics, name);
        GArray *means = start_series(summary, name, shown);
        for (guint i = 0; i < shown; i++)
            g_array_index(means, double, i) = mean_over(column, visits, bounds[i], bounds[i + 1]);
    }
}

/* The mean at each step, over the runs that reached it. */
static void average_runs(GArray *means, const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) counts = g_array_new(false, true, sizeof(double));

    for (guint i = 0; i < variant->series->len; i++) {
        const Series *series = &g_array_index(variant->series, Series, i);
        if (!text_equal(series->metric, metric) || !row_counts(variant_row(variant, series->row)))
            continue;
        g_array_set_size(means, MAX(means->len, series->values->len));
        g_array_set_size(counts, means->len);
        for (guint step = 0; step < series->values->len; step++) {
            double value = g_array_index(series->values, double, step);
            g_array_index(means, double, step) += isnan(value) ? 0 : value;
            g_array_index(counts, double, step) += !isnan(value);
        }
    }
    for (guint step = 0; step < means->len; step++)
        g_array_index(means, double, step) /= g_array_index(counts, double, step);
}

void add_series(VariantSummary *summary, const TableVariant *variant)
{
    for (guint i = 0; i < variant->series->len; i++) {
        const char *metric = g_array_index(variant->series, Series, i).metric;
        if (!list_find(summary->series, metric))
            average_runs(start_series(summary, metric, 0), variant, metric);
    }
    if (variant_step_name(variant))
        add_steps(summary, variant);
}
