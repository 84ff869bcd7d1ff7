#include "probe/chrome/timeline.h"

#include <inttypes.h>

#include "base/json_print.h"
#include "probe/chrome/totals.h"
#include "record/traces.h"

/* PyTorch's, so that ckx and other tools read the result as they read its traces. */
static const char *const categories[CHROME_KINDS] = {
    [CHROME_OPERATOR] = "cpu_op",
    [CHROME_GPU_CALL] = "cuda_runtime",
    [CHROME_KERNEL] = "kernel",
    [CHROME_TRANSFER] = "gpu_memcpy",
};

typedef struct {
    FILE *out;
    bool started;
    GString *quoted;
    guint earlier_tracks,
        tracks; /* a viewer takes a thread's number to be unique among processes */
} Timeline;

static const char *quote(Timeline *timeline, const char *text)
{
    json_print_text(g_string_truncate(timeline->quoted, 0), text);
    return timeline->quoted->str;
}

static void open_event(Timeline *timeline, const char *name, char phase, guint file, guint track)
{
    fprintf(timeline->out, "%s\n{\"name\": %s, \"ph\": \"%c\", \"pid\": %u, \"tid\": %u",
            timeline->started ? "," : "", quote(timeline, name), phase, file,
            timeline->earlier_tracks + track);
    timeline->started = true;
}

static void write_file(guint file, const char *label, void *data)
{
    Timeline *timeline = data;

    timeline->earlier_tracks += timeline->tracks;
    timeline->tracks = 0;
    open_event(timeline, "process_name", 'M', file, 1);
    fprintf(timeline->out, ", \"args\": {\"name\": %s}}", quote(timeline, label));
}

static void write_track(guint file, guint track, const char *label, void *data)
{
    Timeline *timeline = data;

    timeline->tracks = track;
    open_event(timeline, "thread_name", 'M', file, track);
    fprintf(timeline->out, ", \"args\": {\"name\": %s}}", quote(timeline, label));
}

static void write_event(const ChromeEvent *event, void *data)
{
    Timeline *timeline = data;
    int64_t start = event->start_ns, duration = event->end_ns - start;

    open_event(timeline, event->name, 'X', event->file, event->track);
    fprintf(timeline->out,
            ", \"cat\": \"%s\", \"ts\": %" PRId64 ".%03d, \"dur\": %" PRId64 ".%03d}",
            categories[event->kind], start / 1000, (int)(start % 1000), duration / 1000,
            (int)(duration % 1000));
}

bool chrome_write_timeline(const char *path, FILE *out, GError **err)
{
    static const ChromeVisitor visitor = {write_file, write_track, .began = write_event};
    g_autoptr(GString) quoted = g_string_new(NULL);

    fputs(TIMELINE_FIRST_LINE, out);
    if (!chrome_visit(path, &visitor, &(Timeline){out, .quoted = quoted}, NULL, err))
        return false;
    fputs("\n]}\n", out);
    return (fflush(out) == 0 && !ferror(out)) || fail_errno(err, "cannot write the timeline");
}
