/* --trace=chrome: the traces that a run writes for itself, in Chrome's format. */
#include <string.h>

#include "base/notice.h"
#include "import/chrome/files.h"
#include "probe/chrome/summary.h"
#include "probe/chrome/timeline.h"
#include "probe/chrome/totals.h"
#include "record/traces.h"

static bool set_up(ProbedRun *run, G_GNUC_UNUSED GError **err)
{
    run->environment = g_environ_setenv(run->environment, "CKX_TRACE_DIR", run->dir, true);
    return true;
}

/*
 * They can be gigabytes a run, and gzip would hide their secrets. One in a folder goes with all of
 * that folder, which no record keeps; so a link is removed, and never what it leads to.
 */
static bool remove_originals(const char *dir, const GPtrArray *traces, GError **err)
{
    LIST_EACH (const char, name, traces) {
        g_autofree char *top = g_strndup(name, strcspn(name, "/")), *path = fs_join(dir, top);
        if (!fs_remove_tree(path, err))
            return false;
    }
    return true;
}

static void warn_of_gaps(ChromeGaps gaps)
{
    static bool warned; /* each run is likely to have the same */
    g_autofree char *doubt = warned ? NULL : chrome_gaps_describe(gaps);

    if (doubt)
        warn("a trace's totals may be too low. %s", doubt);
    warned = warned || doubt;
}

static bool collect(const char *dir, cJSON *metrics, GError **err)
{
    g_autoptr(GPtrArray) traces = fs_is_dir(dir) ? chrome_files_in(dir, err) : g_ptr_array_new();
    g_auto(ChromeTotals) totals = chrome_totals_new();

    if (!traces)
        return false;

    bool read =
        !traces->len || (chrome_convert(dir, dir, err) && chrome_totals_add(&totals, dir, err));
    if (!remove_originals(dir, traces, read ? err : NULL) || !read)
        return fail_in(err, "its trace cannot be read: ");
    warn_of_gaps(totals.gaps);
    chrome_totals_to_metrics(&totals, metrics);
    return true;
}

typedef struct {
    EventVisitor *visit;
    void *data;
} Visit;

/* Stretches of self time, so that a row of the timeline adds up to its metric. */
static void visit_stretch(const ChromeEvent *event, int64_t from_ns, int64_t to_ns, void *data)
{
    const Visit *visit = data;
    bool on_device = chrome_is_on_device(event->kind);

    visit->visit(
        &(ProbeEvent){.name = on_device ? NULL : event->name,
                      .start_ns = from_ns,
                      .end_ns = to_ns,
                      .waits = event->kind == CHROME_GPU_CALL && strstr(event->name, "Synchronize"),
                      .on_device = on_device,
                      .device_ns = on_device ? to_ns - from_ns : 0},
        visit->data);
}

static bool each_event(const char *dir, EventVisitor *visit, void *data, GError **err)
{
    return !chrome_events_are_in(dir) ||
           chrome_events_read(dir, &(ChromeVisitor){.ran = visit_stretch}, &(Visit){visit, data},
                              NULL, err);
}

/* The GPU's calls wait for kernels, so they are apart from the time that work takes. */
static const ProbeBreakdown breakdowns[] = {
    {CHROME_PREFIX, TRACE_PART_KIND, "operator or kernel", false},
    {CHROME_GPU_CALL_PREFIX, "gpu_call", "call of the GPU's runtime", true},
    {0},
};

const Probe chrome_probe = {
    .name = "chrome",
    .prefix = "trace",
    .help = "the operators and kernels in the Chrome traces that a run leaves in $CKX_TRACE_DIR",
    .set_up = set_up,
    .collect = collect,
    .event = "operator",
    .event_count = CHROME_EVENT_COUNT,
    .advice = "The program must write its trace into the folder $CKX_TRACE_DIR.",
    .breakdowns = breakdowns,
    .each_event = each_event,
    .suffix = EVENTS_SUFFIX,
    .is_own_file = chrome_is_events_file,
    .edit_texts = chrome_events_edit_texts,
    .summarise = chrome_summarise,
    .write_timeline = chrome_write_timeline,
};
