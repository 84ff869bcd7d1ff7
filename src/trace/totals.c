#include "trace/totals.h"

#include <string.h>

/* Trees keep names sorted, and no choice of names can slow them down. They own keys and rows. */
typedef struct {
    GTree *calls, *kernels;
} Tables;

static int compare_names(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

static void *find_row(GTree *table, const char *name, size_t size)
{
    void *row = g_tree_lookup(table, name);

    if (!row) {
        row = g_malloc0(size);
        g_tree_insert(table, g_strdup(name), row);
    }
    return row;
}

static void add(uint64_t *sum, uint64_t value)
{
    *sum = value > UINT64_MAX - *sum ? UINT64_MAX : *sum + value;
}

static bool count_call(const TraceCall *call, void *data, GError **err)
{
    Tables *tables = data;
    uint64_t time = (uint64_t)(call->end_ns - call->start_ns);
    uint64_t device_time = call->has_device_times ? call->device.end - call->device.start : 0;
    TraceCallTotal *total = find_row(tables->calls, call->name, sizeof *total);

    (void)err;
    total->count++;
    total->errors += call->result != 0;
    total->longest_ns = MAX(total->longest_ns, time);
    add(&total->time_ns, time);
    add(&total->wait_ns, call->blocking ? time : 0);
    add(&total->device_ns, device_time);
    add(&total->bytes, call->bytes);

    if (call->kernel && call->result == 0) {
        TraceKernelTotal *kernel = find_row(tables->kernels, call->kernel, sizeof *kernel);
        kernel->count++;
        kernel->timed += call->has_device_times;
        add(&kernel->device_ns, device_time);
    }
    return true;
}

static gboolean keep_call(void *name, void *row, void *data)
{
    TraceTotals *totals = data;

    totals->calls[totals->call_count] = *(TraceCallTotal *)row;
    totals->calls[totals->call_count++].name = g_strdup(name);
    return false;
}

static gboolean keep_kernel(void *name, void *row, void *data)
{
    TraceTotals *totals = data;

    totals->kernels[totals->kernel_count] = *(TraceKernelTotal *)row;
    totals->kernels[totals->kernel_count++].name = g_strdup(name);
    return false;
}

TraceTotals *trace_totals_read(const char *path, GError **err)
{
    g_autoptr(GTree) calls = g_tree_new_full(compare_names, NULL, g_free, g_free);
    g_autoptr(GTree) kernels = g_tree_new_full(compare_names, NULL, g_free, g_free);
    g_autoptr(TraceTotals) totals = g_new0(TraceTotals, 1);

    if (!trace_read(path, count_call, &(Tables){calls, kernels}, &totals->summary, err))
        return NULL;
    totals->calls = g_new(TraceCallTotal, g_tree_nnodes(calls));
    totals->kernels = g_new(TraceKernelTotal, g_tree_nnodes(kernels));
    g_tree_foreach(calls, keep_call, totals);
    g_tree_foreach(kernels, keep_kernel, totals);
    return g_steal_pointer(&totals);
}

void trace_totals_free(TraceTotals *totals)
{
    if (!totals)
        return;
    for (size_t i = 0; i < totals->call_count; i++)
        g_free(totals->calls[i].name);
    for (size_t i = 0; i < totals->kernel_count; i++)
        g_free(totals->kernels[i].name);
    g_free(totals->calls);
    g_free(totals->kernels);
    g_free(totals);
}
