#include "analysis/variation.h"

#include <math.h>

#include "analysis/logs.h"
#include "analysis/values.h"
#include "import/cell.h"
#include "stats/stretches.h"

#define BUSIEST 0.9

static bool is_stepwise(const TableVariant *variant, const char *metric)
{
    return variant_step_name(variant) && variant_reading(variant, metric) != READ_AT_END;
}

/* As pyperf's runs and JMH's forks: each gave several values, which are alike. */
static bool shows_processes(const TableVariant *variant)
{
    return recording_is_imported(variant->recording) && variant->rows->len &&
           variant_row(variant, variant->rows->len - 1)->position > 1;
}

bool follows_machine(const char *metric, const char *unit)
{
    return unit_named(unit).of != QUANTITY_SIZE &&
           (metric_is_resource(metric) || direction_from_unit(unit) != DIRECTION_UNKNOWN ||
            direction_from_name(metric) == DIRECTION_UNKNOWN);
}

bool rows_are_independent(const TableVariant *a, const TableVariant *b, const char *metric,
                          const Question *question)
{
    /* --group takes their pairs from them, but they were still interleaved. */
    bool together = a->recording == b->recording && !recording_is_imported(a->recording);

    return !is_stepwise(a, metric) && !is_stepwise(b, metric) && !shows_processes(a) &&
           !shows_processes(b) &&
           (together || !follows_machine(metric, metric_unit(question, metric)));
}

/* How long a run may have queued for each second on a CPU, given the other work at the time. */
static double most_queueing(const Recording *recording)
{
    double others = recording->outcome ? recording->outcome->other_cpu_load : NAN;
    double busy = (isnan(others) ? recording->header->load : others) /
                  recording_machine(recording)->cpu.num_proc;

    return busy > BUSY_FRACTION_OF_CPUS ? 1 / (1 - fmin(busy, BUSIEST)) - 1 : 0;
}

/* A load that lasts through a recording slows every run alike, and so leaves no scatter to go by.
 */
static double without_queueing(const TableVariant *variant, guint row, double value)
{
    double cpu = row_cpu_seconds(variant, row);

    return value > cpu && value == columns_get(&variant->metrics, "wall_time", row)
               ? fmax(cpu, value - cpu * most_queueing(variant_row(variant, row)->recording))
               : value;
}

/* A value, with all that tells its stretch from the others. */
typedef struct {
    guint stretch, row;
    double run_number, value;
} Placed;

static int by_stretch(const Placed *a, const Placed *b)
{
    return a->stretch != b->stretch ? (a->stretch > b->stretch) - (a->stretch < b->stretch)
                                    : compare_numbers(&a->run_number, &b->run_number);
}

static int by_stretch_and_row(const void *left, const void *right)
{
    const Placed *a = left, *b = right;
    int order = by_stretch(a, b);

    return order ? order : (a->row > b->row) - (a->row < b->row);
}

static GArray *place_values(const TableVariant *variant, const char *metric)
{
    const GArray *column = columns_find(&variant->metrics, metric);
    bool stepwise = is_stepwise(variant, metric);
    const char *numbered_by = stepwise ? log_run_column(variant) : NULL;
    GArray *placed = g_array_new(false, false, sizeof(Placed));

    for (guint i = 0, stretch = 0, end_of_run = 0; column && i < column->len; i++) {
        const Row *row = variant_row(variant, i), *before = variant_row(variant, i ? i - 1 : 0);
        if (row->recording != before->recording || row->point != before->point ||
            (stepwise && i == end_of_run)) {
            stretch++;
            end_of_run = stepwise ? log_end_of_run(variant, i) : 0;
        }

        const GArray *numbers = numbered_by ? variant_logged(variant, numbered_by) : NULL;
        double number = numbers && i < numbers->len ? g_array_index(numbers, double, i) : NAN;
        Placed one = {stretch, i, isnan(number) ? 0 : number, g_array_index(column, double, i)};
        if (row_counts(row) && !isnan(one.value))
            g_array_append_val(placed, one);
    }
    /* Runs that a column numbers may take turns, step by step. */
    if (numbered_by)
        g_array_sort(placed, by_stretch_and_row);
    return placed;
}

static bool of_one_process(const TableVariant *variant, const Placed *a, const Placed *b)
{
    return a->stretch == b->stretch &&
           variant_row(variant, a->row)->position == variant_row(variant, b->row)->position;
}

/* Leaves one value for each process: its mean. */
static void average_processes(const TableVariant *variant, GArray *placed)
{
    guint kept = 0, count = 0;

    for (guint i = 0; i < placed->len; i++) {
        Placed one = g_array_index(placed, Placed, i);
        Placed *last = &g_array_index(placed, Placed, kept ? kept - 1 : 0);
        if (kept && of_one_process(variant, last, &one)) {
            last->value += (one.value - last->value) / ++count;
        } else {
            g_array_index(placed, Placed, kept++) = one;
            count = 1;
        }
    }
    g_array_set_size(placed, kept);
}

static MeanEstimate estimate_from_processes(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) placed = place_values(variant, metric);
    g_autofree double *means = g_new(double, placed->len);

    average_processes(variant, placed);
    for (guint i = 0; i < placed->len; i++)
        means[i] = g_array_index(placed, Placed, i).value;

    Sample all = {means, placed->len};
    double count = placed->len;
    return count > 1 ? (MeanEstimate){sample_mean(all), sample_variance(all) / count, count - 1,
                                      all.count}
                     : (MeanEstimate){NAN, NAN, NAN, 0};
}

static MeanEstimate estimate_mean(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) placed = place_values(variant, metric),
                      samples = g_array_new(false, false, sizeof(Sample));
    g_autofree double *values = g_new(double, placed->len);
    bool stepwise = is_stepwise(variant, metric);

    if (!placed->len)
        return (MeanEstimate){NAN, NAN, NAN, 0};
    if (shows_processes(variant) && estimate_from_processes(variant, metric).stretches)
        average_processes(variant, placed);
    for (guint i = 0; i < placed->len; i++) {
        const Placed *one = &g_array_index(placed, Placed, i);
        values[i] = stepwise ? one->value : without_queueing(variant, one->row, one->value);
        if (!i || by_stretch(one - 1, one))
            g_array_append_vals(samples, &(Sample){values + i, 0}, 1);
        g_array_index(samples, Sample, samples->len - 1).count++;
    }

    Stretches stretches = {&g_array_index(samples, Sample, 0), samples->len};
    return (stepwise ? estimate_from_runs : estimate_from_recordings)(stretches);
}

Interval allow_for_steps(Interval mean, const TableVariant *variant, const char *metric,
                         double confidence)
{
    if (shows_processes(variant))
        return widen_mean(mean, estimate_from_processes(variant, metric), confidence);
    return is_stepwise(variant, metric)
               ? widen_mean(mean, estimate_mean(variant, metric), confidence)
               : mean;
}

Interval allow_for_being_apart(Interval ratio, const TableVariant *a, const TableVariant *b,
                               const char *metric, const Question *question, double confidence)
{
    return isnan(ratio.low) || rows_are_independent(a, b, metric, question)
               ? ratio
               : widen_ratio(ratio, estimate_mean(a, metric), estimate_mean(b, metric), confidence);
}
