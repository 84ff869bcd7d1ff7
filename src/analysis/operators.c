#include "analysis/operators.h"

#include <math.h>

#include "analysis/values.h"
#include "base/text.h"
#include "record/traces.h"

#define MOST_LISTED 5
/* What takes less time than this fraction of the difference cannot explain it, and is not tested.
 */
#define SMALLEST_FRACTION 0.05

/* A variant that lacks the metric has zeros by now, so a gap is a time that is not known. */
static bool is_known_in_every_run(const TableVariant *variant, const char *metric)
{
    for (guint i = 0; i < variant->rows->len; i++) {
        if (row_counts(variant_row(variant, i)) && isnan(columns_get(&variant->metrics, metric, i)))
            return false;
    }
    return true;
}

static GPtrArray *candidates(const TableVariant *a, const TableVariant *b, const ProbeBreakdown *by,
                             double whole)
{
    GPtrArray *metrics = g_ptr_array_new();

    LIST_EACH (char, metric, a->metrics.names) {
        g_autofree char *item = breakdown_item(by, metric);
        if (item && !text_equal(item, TRACE_OTHER_ITEMS) && is_known_in_every_run(a, metric) &&
            is_known_in_every_run(b, metric) &&
            fmax(variant_mean(a, metric), variant_mean(b, metric)) >=
                SMALLEST_FRACTION * fabs(whole))
            g_ptr_array_add(metrics, metric);
    }
    return metrics;
}

/* Runs that did not share rounds must have intervals that do not meet, which is stricter. */
static bool has_changed(const Samples *samples, double confidence)
{
    if (!samples->paired) {
        Interval a = sample_summarise(sample_of(samples->baseline), confidence).mean,
                 b = sample_summarise(sample_of(samples->candidate), confidence).mean;
        return a.high < b.low || b.high < a.low;
    }

    /* A busy machine stretches all times alike, which a ratio cancels. Zeros have none. */
    Interval ratio = ratio_of_means(sample_of(samples->baseline), sample_of(samples->candidate),
                                    true, confidence);
    if (!isnan(ratio.low))
        return ratio.low > 1 || ratio.high < 1;

    g_autoptr(GArray) changes = g_array_copy(samples->candidate);
    for (guint i = 0; i < changes->len; i++)
        g_array_index(changes, double, i) -= g_array_index(samples->baseline, double, i);

    return is_shown(sample_summarise(sample_of(changes), confidence).mean);
}

int largest_part_first(const void *left, const void *right)
{
    double a = fabs((*(PartDifference *const *)left)->difference);
    double b = fabs((*(PartDifference *const *)right)->difference);
    return (a < b) - (a > b);
}

static double difference_of(const Samples *samples)
{
    return sample_mean(sample_of(samples->candidate)) - sample_mean(sample_of(samples->baseline));
}

static GPtrArray *differences_by(const TableVariant *a, const TableVariant *b,
                                 const ProbeBreakdown *by, const Comparison *comparison)
{
    g_auto(Samples) totals = take_samples(a, b, comparison->metric);
    double whole = difference_of(&totals), explained = 0;
    g_autoptr(GPtrArray) metrics = candidates(a, b, by, whole);
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_difference_free);

    LIST_EACH (const char, metric, metrics) {
        g_auto(Samples) samples = take_samples(a, b, metric);
        /* They share the error rate. */
        if (!has_changed(&samples, 1 - (1 - comparison->confidence) / metrics->len))
            continue;

        PartDifference *part = list_add(&parts, part_difference_new());
        part->name = breakdown_item(by, metric);
        part->baseline = sample_mean(sample_of(samples.baseline));
        part->candidate = sample_mean(sample_of(samples.candidate));
        explained += part->difference = difference_of(&samples);
    }
    if (whole == 0 || !(explained / whole >= 0.5)) {
        g_ptr_array_unref(parts);
        return NULL;
    }
    g_ptr_array_sort(parts, largest_part_first);
    g_ptr_array_set_size(parts, (int)MIN(parts->len, MOST_LISTED));

    /* Threads and devices work at once, so operators can gain more time than the whole did. */
    const PartDifference *largest = parts->pdata[0];
    bool are_shares = fmax(fabs(explained), fabs(largest->difference)) <= fabs(whole) * 1.005;
    LIST_EACH (PartDifference, part, parts)
        part->fraction = are_shares ? part->difference / whole : NAN;
    return parts;
}

GPtrArray *operator_differences(const TableVariant *a, const TableVariant *b,
                                const Comparison *comparison)
{
    const Probe *probe = recording_probe(a->recording);
    GPtrArray *parts = NULL;
    int count = 0;

    if (!probe || !probe->breakdowns || probe != recording_probe(b->recording))
        return NULL;
    if (traced_parts_of(a))
        return differences_by(a, b, traced_parts_of(a), comparison);
    while (!a->parts.names->len && probe->breakdowns[count].prefix)
        count++;
    /* The finest first: a slower kernel is the cause of the call that waits for it. */
    while (!parts && count--)
        parts = differences_by(a, b, &probe->breakdowns[count], comparison);
    return parts;
}

bool parts_are_operators(const TableVariant *variant)
{
    return traced_parts_of(variant) && text_equal(variant->description->part_kind, TRACE_PART_KIND);
}
