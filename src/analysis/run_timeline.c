#include "analysis/run_timeline.h"

#include <math.h>

#include "analysis/summary.h"
#include "base/fs.h"
#include "record/traces.h"

/* The run that is nearest the variant's median. */
static const Row *typical_row(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
    double median = sample_median(sample_of(values)), nearest = INFINITY;
    const Row *typical = NULL;

    for (guint i = 0; i < variant->rows->len; i++) {
        double distance = fabs(columns_get(&variant->metrics, metric, i) - median);
        if (row_counts(variant_row(variant, i)) && distance < nearest) {
            nearest = distance;
            typical = variant_row(variant, i);
        }
    }
    return typical;
}

RunTimeline *typical_timeline(const TableVariant *variant, const char *metric, EntryLocator *locate,
                              void *data)
{
    const Row *row = variant ? typical_row(variant, metric) : NULL;
    const Probe *probe = row ? recording_probe(row->recording) : NULL;
    const char *cid = probe && probe->each_event ? row->recording->experiment : NULL;
    g_autofree char *entry = cid ? locate(cid, data) : NULL;
    g_autofree char *dir = entry ? traces_dir(entry, row) : NULL;

    if (!dir || !fs_is_dir(dir))
        return NULL;

    RunTimeline *timeline = timeline_of_trace(probe, dir);
    timeline->variant = g_strdup(variant->name);
    timeline->round = row->round;
    return timeline;
}

void add_timelines(cJSON *findings, const Table *table, EntryLocator *locate, void *data)
{
    const cJSON *headline = json_get(findings, "headline"),
                *comparison = json_get(headline, "comparison");
    const char *names[] = {json_text_or(comparison, "baseline", json_text(headline, "best")),
                           json_text(comparison, "candidate")};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(RunTimeline) timeline = typical_timeline(table_variant_named(table, names[i]),
                                                           findings_metric(findings), locate, data);
        if (timeline)
            json_push(json_list_in(findings, "timelines"), run_timeline_json(timeline));
    }
}
