#include "probe/opencl/trace/timeline.h"

#include "probe/opencl/trace/json_out.h"
#include "probe/opencl/trace/trace.h"
#include "record/traces.h"

#include <inttypes.h>

/* Linux numbers threads below 2^22, so tracks from there up are free for queues. */
enum { FIRST_QUEUE_TRACK = 1 << 22, LANE_LIMIT = 32 };

/* Slices on a track must not overlap, so commands that run at once take several lanes. */
typedef struct {
    unsigned track;
    uint64_t device_end;
    int64_t host_end;
} Lane;

typedef struct {
    unsigned number;
    uint64_t device_mark; /* a moment on the device's clock ... */
    int64_t host_mark;    /* ... and the same moment on the timeline */
    GArray *lanes;
} Queue;

typedef struct {
    FILE *out;
    bool started;
    int64_t origin_ns;
    unsigned next_track;
    GHashTable *programs; /* process -> the name last shown */
    GHashTable *queues;   /* "process handle" -> Queue */
} Timeline;

static void queue_free(void *data)
{
    g_array_unref(((Queue *)data)->lanes);
    g_free(data);
}

/* Perfetto keeps the number 0 for the idle task, so an unknown process or thread is 1. */
static void open_event(Timeline *timeline, const char *name, char phase, const TraceCall *call,
                       uint32_t track)
{
    fputs(timeline->started ? ",\n{\"name\": " : "\n{\"name\": ", timeline->out);
    timeline->started = true;
    trace_json_string(timeline->out, name);
    fprintf(timeline->out, ", \"ph\": \"%c\", \"pid\": %" PRIu32 ", \"tid\": %" PRIu32, phase,
            MAX(call->process, 1), MAX(track, 1));
}

static void write_label(Timeline *timeline, const char *kind, const TraceCall *call, uint32_t track,
                        const char *label)
{
    open_event(timeline, kind, 'M', call, track);
    fputs(", \"args\": {\"name\": ", timeline->out);
    trace_json_string(timeline->out, label);
    fputs("}}", timeline->out);
}

static void close_slice(FILE *out, const char *category, int64_t start, int64_t duration,
                        const TraceCall *call)
{
    fprintf(out,
            ", \"cat\": \"%s\", \"ts\": %" PRId64 ".%03d, \"dur\": %" PRId64 ".%03d, \"args\": {",
            category, start / 1000, (int)(start % 1000), duration / 1000, (int)(duration % 1000));
    if (call->finished)
        fprintf(out, "\"result\": %" PRId32, call->result);
    else
        fputs("\"unfinished\": true", out);
    for (size_t i = 0; i < call->field_count; i++)
        if (call->fields[i].type != TRACE_TEXTS) /* sources would dwarf the rest */
            trace_json_field(out, &call->fields[i]);
    fputs("}}", out);
}

/* `host` moved by the time from one device reading to another, kept in 0..INT64_MAX. */
static int64_t shifted(int64_t host, uint64_t from, uint64_t to)
{
    if (to < from)
        return from - to > (uint64_t)host ? 0 : host - (int64_t)(from - to);
    return to - from > (uint64_t)(INT64_MAX - host) ? INT64_MAX : host + (int64_t)(to - from);
}

static Queue *find_queue(Timeline *timeline, const TraceCall *call, int64_t call_start)
{
    g_autofree char *key =
        g_strdup_printf("%" PRIu32 " %" PRIx64, call->process, trace_call_number(call, "queue"));
    Queue *queue = g_hash_table_lookup(timeline->queues, key);

    if (!queue) {
        queue = g_new(Queue, 1);
        *queue = (Queue){g_hash_table_size(timeline->queues) + 1, call->device.queued, call_start,
                         g_array_new(false, false, sizeof(Lane))};
        g_hash_table_insert(timeline->queues, g_steal_pointer(&key), queue);
    }
    return queue;
}

static Lane *find_lane(Timeline *timeline, Queue *queue, const TraceCall *call)
{
    for (unsigned i = 0; i < queue->lanes->len; i++) {
        Lane *lane = &g_array_index(queue->lanes, Lane, i);
        if (lane->device_end <= call->device.start || i + 1 == LANE_LIMIT)
            return lane;
    }
    Lane lane = {.track = timeline->next_track++};
    g_autofree char *label = g_strdup_printf("device queue %u", queue->number);
    write_label(timeline, "thread_name", call, lane.track, label);
    g_array_append_val(queue->lanes, lane);
    return &g_array_index(queue->lanes, Lane, queue->lanes->len - 1);
}

/* A command is queued during its call. That ties the clocks together, and corrects their drift. */
static void write_command(Timeline *timeline, const TraceCall *call, int64_t start, int64_t end)
{
    const TraceDeviceTimes *device = &call->device;
    Queue *queue = find_queue(timeline, call, start);
    int64_t queued = shifted(queue->host_mark, queue->device_mark, device->queued);
    queue->host_mark = CLAMP(queued, start, end);
    queue->device_mark = device->queued;

    Lane *lane = find_lane(timeline, queue, call);
    int64_t begins = MAX(shifted(queue->host_mark, device->queued, device->start), lane->host_end);
    lane->host_end = shifted(begins, device->start, device->end);
    lane->device_end = device->end;
    open_event(timeline, call->kernel ? call->kernel : call->name, 'X', call, lane->track);
    close_slice(timeline->out, "device", begins, lane->host_end - begins, call);
}

static void label_process(Timeline *timeline, const TraceCall *call)
{
    void *process = GUINT_TO_POINTER(call->process);

    if (g_strcmp0(g_hash_table_lookup(timeline->programs, process), call->program) == 0)
        return;
    g_hash_table_insert(timeline->programs, process, g_strdup(call->program));
    write_label(timeline, "process_name", call, call->thread,
                *call->program ? call->program : "OpenCL program");
}

static bool write_call(const TraceCall *call, void *data, GError **err)
{
    Timeline *timeline = data;

    if (!timeline->started)
        timeline->origin_ns = call->start_ns;
    int64_t start = MAX(call->start_ns - timeline->origin_ns, 0);
    int64_t duration = call->end_ns - call->start_ns;

    label_process(timeline, call);
    open_event(timeline, call->name, 'X', call, call->thread);
    close_slice(timeline->out, call->blocking ? "wait" : "host", start, duration, call);
    if (call->has_device_times)
        write_command(timeline, call, start, start + duration);
    return trace_json_written(timeline->out, err);
}

bool trace_write_timeline(const char *path, FILE *out, GError **err)
{
    g_autoptr(GHashTable) programs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) queues =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, queue_free);
    Timeline timeline = {out, false, 0, FIRST_QUEUE_TRACK, programs, queues};

    fputs(TIMELINE_FIRST_LINE, out);
    if (!trace_read(path, write_call, &timeline, NULL, err))
        return false;
    fputs("\n]}\n", out);
    fflush(out);
    return trace_json_written(out, err);
}
