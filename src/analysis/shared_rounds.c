#include "analysis/shared_rounds.h"

#include "analysis/values.h"
#include "stats/blocks.h"

#define METRIC_OF_ALL "wall_time"

SharedRounds shared_rounds_of(const TableVariant *baseline, const TableVariant *candidate)
{
    SharedRounds rounds = {.variants = {baseline, candidate}};
    g_auto(Samples) samples = take_samples(baseline, candidate, METRIC_OF_ALL);

    for (int side = 0; side < SIDES; side++)
        rounds.rows[side] = g_array_new(false, false, sizeof(guint));
    for (guint i = 0, j = 0;
         samples.paired && next_pair(baseline, candidate, METRIC_OF_ALL, &i, &j); i++, j++) {
        g_array_append_val(rounds.rows[BASELINE], i);
        g_array_append_val(rounds.rows[CANDIDATE], j);
        rounds.count++;
    }
    rounds.layouts = g_steal_pointer(&samples.layouts);
    return rounds;
}

void shared_rounds_clear(SharedRounds *rounds)
{
    for (int side = 0; side < SIDES; side++)
        g_array_unref(rounds->rows[side]);
    g_clear_pointer(&rounds->layouts, g_array_unref);
}

RunValues *run_values_of(const SharedRounds *rounds, const char *metric)
{
    RunValues *values = run_values_new(rounds);

    for (guint i = 0; i < SIDES * rounds->count; i++) {
        guint side = i / rounds->count;
        values[i] = columns_get(&rounds->variants[side]->metrics, metric,
                                g_array_index(rounds->rows[side], guint, i % rounds->count));
    }
    return values;
}

RunValues *run_values_less(const SharedRounds *rounds, const RunValues *from, const RunValues *part)
{
    RunValues *rest = run_values_new(rounds);

    for (guint i = 0; i < SIDES * rounds->count; i++)
        rest[i] = from[i] - part[i];
    return rest;
}

RunValues *run_values_of_cpu_time(const SharedRounds *rounds)
{
    RunValues *total = run_values_of(rounds, "user_time");
    g_autofree RunValues *system = run_values_of(rounds, "system_time");

    for (guint i = 0; i < SIDES * rounds->count; i++)
        total[i] += system[i];
    return total;
}

static Interval mean_of(const SharedRounds *rounds, const double *values, double confidence)
{
    Sample sample = {values, rounds->count};

    return rounds->layouts ? mean_over_layouts(sample, layouts_of(rounds->layouts), confidence)
                           : sample_summarise(sample, confidence).mean;
}

MeanDifference difference_of(const SharedRounds *rounds, const RunValues *values, double confidence)
{
    g_autofree double *differences = g_new(double, rounds->count);

    for (guint i = 0; i < rounds->count; i++)
        differences[i] = values[rounds->count + i] - values[i];
    return (MeanDifference){NULL, mean_of(rounds, values, confidence).value,
                            mean_of(rounds, values + rounds->count, confidence).value,
                            mean_of(rounds, differences, confidence)};
}

MeanDifference difference_of_metric(const SharedRounds *rounds, const char *metric,
                                    double confidence)
{
    g_autofree RunValues *values = run_values_of(rounds, metric);
    return difference_of(rounds, values, confidence);
}
