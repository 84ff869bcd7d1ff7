#include "analysis/run_timeline.h"

#include <math.h>

#include "analysis/evidence.h"
#include "analysis/summary.h"
#include "base/fs.h"
#include "base/text.h"
#include "probe/opencl/trace/trace.h"
#include "record/traces.h"

#define NAMED_LANES 7
#define OTHER_LANE NAMED_LANES
#define DEVICE_LANE (NAMED_LANES + 1)
#define LANES (NAMED_LANES + 2)
/* Calls that start within one slot of a lane are drawn as one. */
#define SLOTS 120
#define SMALLEST_SHARE 0.002

typedef struct {
    double from, to, busy;
    guint count;
} Slot;

typedef struct {
    char *name;
    double busy;
    bool waits;
    Slot slots[SLOTS];
} Lane;

typedef struct {
    int64_t start_ns, end_ns;
    GHashTable *busy; /* call -> seconds */
    Lane lanes[LANES];
} Timeline;

/* Unsigned, so that no pair of times in a damaged trace can overflow. */
static double seconds_between(int64_t from_ns, int64_t to_ns)
{
    return to_ns > from_ns ? (double)((uint64_t)to_ns - (uint64_t)from_ns) / 1e9 : 0;
}

static bool survey_call(const TraceCall *call, void *data, G_GNUC_UNUSED GError **err)
{
    Timeline *timeline = data;
    double *busy = g_hash_table_lookup(timeline->busy, call->name);

    if (!busy)
        g_hash_table_insert(timeline->busy, g_strdup(call->name), busy = g_new0(double, 1));
    *busy += seconds_between(call->start_ns, call->end_ns);
    timeline->start_ns = MIN(timeline->start_ns, call->start_ns);
    timeline->end_ns = MAX(timeline->end_ns, call->end_ns);
    return true;
}

static double length_of(const Timeline *timeline)
{
    return seconds_between(timeline->start_ns, timeline->end_ns);
}

static void name_lanes(Timeline *timeline)
{
    for (int lane = 0; lane < NAMED_LANES; lane++) {
        double most = SMALLEST_SHARE * length_of(timeline);
        const char *busiest = NULL;
        GHashTableIter each;
        void *name, *busy;
        for (g_hash_table_iter_init(&each, timeline->busy);
             g_hash_table_iter_next(&each, &name, &busy);) {
            busiest = *(double *)busy > most ? name : busiest;
            most = fmax(most, *(double *)busy);
        }
        timeline->lanes[lane].name = g_strdup(busiest);
        if (busiest)
            g_hash_table_remove(timeline->busy, busiest);
    }
}

static void occupy(const Timeline *timeline, Lane *lane, double from, double seconds)
{
    Slot *slot = &lane->slots[(int)fmin(fmax(from / length_of(timeline) * SLOTS, 0), SLOTS - 1)];

    slot->from = slot->count++ ? fmin(slot->from, from) : from;
    slot->to = fmax(slot->to, from + seconds);
    slot->busy += seconds;
    lane->busy += seconds;
}

static bool place_call(const TraceCall *call, void *data, G_GNUC_UNUSED GError **err)
{
    Timeline *timeline = data;
    const TraceDeviceTimes *device = &call->device;
    double from = seconds_between(timeline->start_ns, call->start_ns);
    Lane *lane = timeline->lanes;

    while (lane < &timeline->lanes[OTHER_LANE] && !text_equal(lane->name, call->name))
        lane++;
    lane->waits = lane->waits || (call->blocking && lane->name);
    occupy(timeline, lane, from, seconds_between(call->start_ns, call->end_ns));
    /* A command is queued during its call, which ties the device's clock to the host's. */
    if (call->has_device_times)
        occupy(timeline, &timeline->lanes[DEVICE_LANE],
               from + (double)(MAX(device->start, device->queued) - device->queued) / 1e9,
               (double)(device->end - device->start) / 1e9);
    return true;
}

static void describe_lane(cJSON *lanes, const Lane *lane, int index)
{
    g_autoptr(cJSON) described = cJSON_CreateObject();

    json_set_text(described, "name",
                  index == DEVICE_LANE  ? "commands on the device"
                  : index == OTHER_LANE ? "other calls"
                                        : lane->name);
    json_set_text(described, "kind",
                  index == DEVICE_LANE ? "device"
                  : lane->waits        ? "wait"
                                       : "host");
    json_set_number(described, "busy", lane->busy);
    for (const Slot *slot = lane->slots; slot < lane->slots + SLOTS; slot++) {
        if (!slot->count)
            continue;

        cJSON *span = json_push_object(json_list_in(described, "spans"));
        json_set_number(span, "from", slot->from);
        json_set_number(span, "to", slot->to);
        json_set_number(span, "busy", slot->busy);
        json_set_number(span, "count", slot->count);
    }
    if (json_get(described, "spans"))
        json_push(lanes, g_steal_pointer(&described));
}

static void read_timeline(cJSON *into, const char *trace)
{
    g_autoptr(GHashTable) busy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree Timeline *timeline = g_new0(Timeline, 1);
    g_autoptr(GError) problem = NULL;

    timeline->start_ns = INT64_MAX;
    timeline->end_ns = INT64_MIN;
    timeline->busy = busy;
    if (trace_read(trace, survey_call, timeline, NULL, &problem) && length_of(timeline) > 0) {
        name_lanes(timeline);
        trace_read(trace, place_call, timeline, NULL, &problem);
    }
    for (int i = 0; i < LANES; i++) {
        if (!problem)
            describe_lane(json_list_in(into, "lanes"), &timeline->lanes[i], i);
        g_free(timeline->lanes[i].name);
    }
    json_set_text(into, "error", problem ? problem->message : NULL);
}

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

void add_timelines(cJSON *findings, const Table *table, EntryLocator *locate, void *data)
{
    const cJSON *headline = json_get(findings, "headline"),
                *comparison = json_get(headline, "comparison");
    const char *names[] = {json_text_or(comparison, "baseline", json_text(headline, "best")),
                           json_text(comparison, "candidate")};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const TableVariant *variant = table_variant_named(table, names[i]);
        const Row *row = variant ? typical_row(variant, findings_metric(findings)) : NULL;
        const char *cid = row ? row->recording->experiment : NULL;
        g_autofree char *entry = cid ? locate(cid, data) : NULL;
        g_autofree char *trace = entry ? traces_dir(entry, row) : NULL;
        if (!trace || !fs_is_dir(trace))
            continue;

        cJSON *timeline = json_push_object(json_list_in(findings, "timelines"));
        json_set_text(timeline, "variant", variant->name);
        json_set_number(timeline, "round", row->round);
        read_timeline(timeline, trace);
    }
}
