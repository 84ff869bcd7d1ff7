#include "analysis/timeline.h"

#include <math.h>

#include "analysis/values.h"
#include "base/fs.h"
#include "base/text.h"
#include "record/traces.h"

#define NAMED_LANES 7
#define OTHER_LANE NAMED_LANES
#define DEVICE_LANE (NAMED_LANES + 1)
#define LANES (NAMED_LANES + 2)
/* Events that start within one slot of a lane are drawn as one. */
#define SLOTS 120
#define SMALLEST_FRACTION 0.002
/* A program may leave this beside its trace: two times, in microseconds since 1970. */
#define TIMED_FILE "timed.txt"
#define LONGEST_TIMED_FILE 200

typedef struct {
    int64_t start_ns, end_ns;
    GHashTable *busy; /* event -> seconds */
    TimelineLane lanes[LANES];
    TimelineSpan slots[LANES][SLOTS];
} Layout;

/* Unsigned, so that no pair of times in a damaged trace can overflow. */
static double seconds_between(int64_t from_ns, int64_t to_ns)
{
    return to_ns > from_ns ? (double)((uint64_t)to_ns - (uint64_t)from_ns) / 1e9 : 0;
}

static void survey_event(const ProbeEvent *event, void *data)
{
    Layout *layout = data;

    layout->start_ns = MIN(layout->start_ns, event->start_ns);
    layout->end_ns = MAX(layout->end_ns, event->end_ns);
    /* Work on a device that is known without the call that started it. */
    if (!event->name)
        return;

    double *busy = g_hash_table_lookup(layout->busy, event->name);
    if (!busy)
        g_hash_table_insert(layout->busy, g_strdup(event->name), busy = g_new0(double, 1));
    *busy += seconds_between(event->start_ns, event->end_ns);
}

static double length_of(const Layout *layout)
{
    return seconds_between(layout->start_ns, layout->end_ns);
}

static void name_lanes(Layout *layout, const char *event)
{
    for (int lane = 0; lane < NAMED_LANES; lane++) {
        double most = SMALLEST_FRACTION * length_of(layout);
        const char *busiest = NULL;
        GHashTableIter each;
        void *name, *busy;
        for (g_hash_table_iter_init(&each, layout->busy);
             g_hash_table_iter_next(&each, &name, &busy);) {
            busiest = *(double *)busy > most ? name : busiest;
            most = fmax(most, *(double *)busy);
        }
        layout->lanes[lane].name = g_strdup(busiest);
        if (busiest)
            g_hash_table_remove(layout->busy, busiest);
    }
    layout->lanes[OTHER_LANE].name =
        g_strdup(text_equal(event, TRACE_PART_KIND) ? "other operators" : "other calls");
    layout->lanes[DEVICE_LANE].name = g_strdup("commands on the device");
    layout->lanes[DEVICE_LANE].kind = LANE_DEVICE;
}

static void occupy(Layout *layout, int lane, double from, double seconds)
{
    TimelineSpan *slot =
        &layout->slots[lane][(int)fmin(fmax(from / length_of(layout) * SLOTS, 0), SLOTS - 1)];

    slot->from = slot->count++ ? fmin(slot->from, from) : from;
    slot->to = fmax(slot->to, from + seconds);
    slot->busy += seconds;
    layout->lanes[lane].busy += seconds;
}

static void place_event(const ProbeEvent *event, void *data)
{
    Layout *layout = data;
    double from = seconds_between(layout->start_ns, event->start_ns);
    int lane = 0;

    while (lane < OTHER_LANE && !text_equal(layout->lanes[lane].name, event->name))
        lane++;
    if (event->waits && lane < OTHER_LANE)
        layout->lanes[lane].kind = LANE_WAIT;
    if (event->name)
        occupy(layout, lane, from, seconds_between(event->start_ns, event->end_ns));
    if (event->on_device)
        occupy(layout, DEVICE_LANE, from + (double)event->device_delay_ns / 1e9,
               (double)event->device_ns / 1e9);
}

/* A stretch that does not meet the trace is on some other clock, and is ignored. */
static void find_timed_part(RunTimeline *timeline, const Layout *layout, const char *dir)
{
    g_autofree char *path = fs_join(dir, TIMED_FILE);
    g_autofree char *text = fs_is_file(path) ? fs_read(path, LONGEST_TIMED_FILE, NULL, NULL) : NULL;
    g_auto(GStrv) times = text_split(text ? text : "", " \n");
    double from, to;

    if (g_strv_length(times) != 2 || !text_to_number(times[0], &from) ||
        !text_to_number(times[1], &to))
        return;
    from = from / 1e6 - (double)layout->start_ns / 1e9;
    to = to / 1e6 - (double)layout->start_ns / 1e9;
    if (from < to && to > 0 && from < timeline->length) {
        timeline->timed_from = fmax(from, 0);
        timeline->timed_to = fmin(to, timeline->length);
    }
}

RunTimeline *timeline_of_trace(const Probe *probe, const char *dir)
{
    g_autoptr(GHashTable) busy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree Layout *layout = g_new0(Layout, 1);
    g_autoptr(GError) problem = NULL;
    RunTimeline *timeline = run_timeline_new();

    layout->start_ns = INT64_MAX;
    layout->end_ns = INT64_MIN;
    layout->busy = busy;
    if (probe->each_event(dir, survey_event, layout, &problem) && length_of(layout) > 0) {
        name_lanes(layout, probe->event);
        probe->each_event(dir, place_event, layout, &problem);
        timeline->length = length_of(layout);
        find_timed_part(timeline, layout, dir);
    }
    timeline->event = probe->event ? probe->event : "event";
    timeline->error = problem ? g_strdup(problem->message) : NULL;
    timeline->lanes = problem ? NULL : g_ptr_array_new();
    for (int i = 0; i < LANES; i++) {
        TimelineLane *lane = &layout->lanes[i];
        for (int slot = 0; !problem && slot < SLOTS; slot++) {
            if (layout->slots[i][slot].count)
                list_add(&lane->spans, struct_copy(&timeline_span_type, &layout->slots[i][slot]));
        }
        if (lane->spans)
            list_add(&timeline->lanes, g_memdup2(lane, sizeof *lane));
        else
            g_free(lane->name);
    }
    return timeline;
}

/* The run that is nearest the variant's median. */
static const Row *typical_row(const TableVariant *variant, const char *metric)
{
    double median = variant_median(variant, metric), nearest = INFINITY;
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

static void add_timeline(Findings *findings, const TableVariant *variant, EntryLocator *locate,
                         void *data)
{
    const Row *row = variant ? typical_row(variant, findings_metric(findings)) : NULL;
    const Probe *probe = row ? recording_probe(row->recording) : NULL;
    const char *cid = probe && probe->each_event ? row->recording->experiment : NULL;
    g_autofree char *entry = cid ? locate(cid, data) : NULL;
    g_autofree char *dir = entry ? traces_dir(entry, row) : NULL;

    if (!dir || !fs_is_dir(dir))
        return;

    RunTimeline *timeline = list_add(&findings->timelines, timeline_of_trace(probe, dir));
    timeline->variant = g_strdup(variant->name);
    timeline->round = row->round;
    timeline->value = columns_get(&variant->metrics, findings_metric(findings),
                                  (guint)(row - variant_row(variant, 0)));
}

static const char *worst_rival(const Findings *findings, const StudyAnswer *answer)
{
    g_autoptr(GHashTable) variants = findings_variants_by_name(findings);
    const GPtrArray *lists[] = {answer->beaten, answer->tied};
    const VariantSummary *worst = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        LIST_EACH (const char, name, lists[i]) {
            const VariantSummary *rival = g_hash_table_lookup(variants, name);
            worst = !worst || rival->rank > worst->rank ? rival : worst;
        }
    }
    return worst ? worst->name : NULL;
}

void add_timelines(Findings *findings, const Table *table, EntryLocator *locate, void *data)
{
    const StudyAnswer *answer = findings_leading_answer(findings);
    const Comparison *pair = findings->headline->comparison;
    const char *first = answer ? answer->best : pair ? pair->baseline : findings->headline->best;
    const char *second = answer ? worst_rival(findings, answer) : pair ? pair->candidate : NULL;

    add_timeline(findings, list_find(table->variants, first), locate, data);
    if (second)
        add_timeline(findings, list_find(table->variants, second), locate, data);
}
