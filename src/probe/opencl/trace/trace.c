#include "probe/opencl/trace/trace.h"

#include "base/fields.h"
#include "probe/opencl/trace/dvdt_read.h"
#include "probe/opencl/trace/stream.h"

typedef struct {
    TraceStream *stream;
    int64_t start_ns; /* of the stream's next call */
    int rank;         /* settles ties, so that the order is always the same */
} Head;

static void head_free(void *data)
{
    Head *head = data;

    trace_stream_free(head->stream);
    g_free(head);
}

static int compare_heads(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const Head *a = left, *b = right;

    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return a->rank - b->rank;
}

static bool advance(GSequenceIter *place, GError **err)
{
    Head *head = g_sequence_get(place);

    if (!trace_stream_next(head->stream, &head->start_ns, err))
        return false;
    if (head->start_ns < 0)
        g_sequence_remove(place);
    else
        g_sequence_sort_changed(place, compare_heads, NULL);
    return true;
}

static bool start_streams(const GPtrArray *files, GSequence *heads, GError **err)
{
    const CltraceHeader *clock = NULL;
    int rank = 0;

    LIST_EACH (const TraceFile, file, files) {
        for (unsigned j = 0; j < file->streams->len; j++) {
            /* Processes share the monotonic clock, so one offset keeps their order exact. */
            clock = clock ? clock : &file->header;
            Head *head = g_new0(Head, 1);
            head->stream = trace_stream_new(file, g_array_index(file->streams, uint64_t, j),
                                            clock->realtime_ns - clock->monotonic_ns);
            head->rank = rank++;
            if (!advance(g_sequence_prepend(heads, head), err))
                return false;
        }
    }
    return true;
}

static bool merge(const GPtrArray *files, TraceSink *sink, GError **err)
{
    g_autoptr(GSequence) heads = g_sequence_new(head_free);

    if (!start_streams(files, heads, err))
        return false;
    while (!g_sequence_is_empty(heads)) {
        GSequenceIter *first = g_sequence_get_begin_iter(heads);
        const Head *head = g_sequence_get(first);
        if (!trace_stream_read_call(head->stream, sink, err) || !trace_sink_emit(sink, err) ||
            !advance(first, err))
            return false;
    }
    return true;
}

static bool read_files(char *const *paths, unsigned count, TraceSink *sink, GError **err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)trace_file_free);

    for (unsigned i = 0; i < count; i++) {
        TraceFile *file = trace_file_load(paths[i], err);
        if (!file)
            return false;
        g_ptr_array_add(files, file);
        sink->summary.processes++;
        sink->summary.incomplete_processes += file->incomplete;
    }
    return merge(files, sink, err);
}

static bool read_path(const char *path, TraceSink *sink, GError **err)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autoptr(GPtrArray) paths = trace_file_list(path, err);
        return paths && read_files((char **)paths->pdata, paths->len, sink, err);
    }
    if (g_str_has_suffix(path, CLTRACE_SUFFIX))
        return read_files((char *const *)&path, 1, sink, err);
    return trace_dvdt_read(path, sink, err);
}

bool trace_read(const char *path, TraceVisitor visit, void *data, TraceSummary *summary,
                GError **err)
{
    g_auto(TraceSink) sink = {
        .visit = visit, .data = data, .summary = summary ? *summary : (TraceSummary){0}};
    bool ok = read_path(path, &sink, err);

    if (summary)
        *summary = sink.summary;
    return ok;
}
