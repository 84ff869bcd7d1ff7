#include "analysis/distributions.h"

#include "base/text.h"
#include "table/metric_names.h"
#include "table/tails.h"

#define FEWEST_UNASKED 100

static const double percents[] = {10,   25,   50,    60,    70,    75,     80,    85,   90,
                                  93,   95,   97,    98,    98.5,  99,     99.3,  99.5, 99.7,
                                  99.8, 99.9, 99.95, 99.98, 99.99, 99.995, 99.999};

static bool has_tail(const TableVariant *variant, const char *metric)
{
    LIST_EACH (const char, name, variant->metrics.names) {
        g_autofree char *base = tail_base(name);
        if (text_equal(base, metric))
            return true;
    }
    return false;
}

/* Each is the mean over the runs, as the metric of that name is. */
static cJSON *percentiles_of(const TableVariant *variant, const char *metric, guint fewest)
{
    double sums[G_N_ELEMENTS(percents)] = {0};
    guint runs = 0, shortest = G_MAXUINT;
    cJSON *points = NULL;

    for (guint i = 0; i < variant->series->len; i++) {
        const Series *series = &g_array_index(variant->series, Series, i);
        guint count = series->values->len;
        if (!text_equal(series->metric, metric) || !row_counts(variant_row(variant, series->row)))
            continue;
        if (count < fewest || !series_is_finite(series->values))
            return NULL;

        g_autofree double *sorted = g_memdup2(series->values->data, count * sizeof(double));
        sort_values(sorted, count);
        for (size_t p = 0; p < G_N_ELEMENTS(percents); p++)
            sums[p] += sorted_quantile((Sample){sorted, count}, percents[p] / 100);
        shortest = MIN(shortest, count);
        runs++;
    }
    for (size_t p = 0; runs && p < G_N_ELEMENTS(percents); p++) {
        if (shortest < tail_values_needed(percents[p] / 100))
            continue;
        points = points ? points : cJSON_CreateArray();
        json_push(points, cJSON_CreateDoubleArray((double[]){percents[p], sums[p] / runs}, 2));
    }
    return points;
}

void add_distributions(VariantSummary *summary, const TableVariant *variant,
                       const Question *question, int most)
{
    LIST_EACH (const MeanSeries, series, summary->series) {
        const char *metric = series->metric;
        bool asked = has_tail(variant, metric);
        bool of_times = is_time_unit(metric_unit(question, metric)) ||
                        metric_has_word(metric, WORDS("latency", "latencies"));
        cJSON *points = (asked || of_times) && json_length(summary->percentiles) < most
                            ? percentiles_of(variant, metric, asked ? 2 : FEWEST_UNASKED)
                            : NULL;
        if (points)
            json_set(json_object_at(&summary->percentiles), metric, points);
    }
}
