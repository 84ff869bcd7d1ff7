#include "probe/opencl/trace/totals.h"

#include <string.h>

#include "probe/opencl/trace/trace.h"

/* Trees keep names sorted, and no choice of names can slow them down. */
typedef struct {
    GTree *calls, *kernels;
} Tables;

/* Either kind of row starts with its name, which is also its key. */
static void *find_row(GTree *table, const char *name, size_t size)
{
    char **row = g_tree_lookup(table, name);

    if (!row) {
        row = g_malloc0(size);
        *row = g_strdup(name);
        g_tree_insert(table, *row, row);
    }
    return row;
}

static void add(uint64_t *sum, uint64_t value)
{
    *sum = value > UINT64_MAX - *sum ? UINT64_MAX : *sum + value;
}

static bool count_call(const TraceCall *call, void *data, G_GNUC_UNUSED GError **err)
{
    Tables *tables = data;
    uint64_t time = (uint64_t)(call->end_ns - call->start_ns);
    uint64_t device_time = call->has_device_times ? call->device.end - call->device.start : 0;
    TraceCallTotal *total = find_row(tables->calls, call->name, sizeof *total);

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

static void row_free(void *row)
{
    g_free(*(char **)row);
    g_free(row);
}

static GPtrArray *move_rows(GTree *table)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);

    for (GTreeNode *node = g_tree_node_first(table); node; node = g_tree_node_next(node))
        g_ptr_array_add(rows, g_tree_node_value(node));
    return rows;
}

TraceTotals *trace_totals_read(const char *const *paths, GError **err)
{
    g_autoptr(GTree) calls = g_tree_new((GCompareFunc)strcmp),
                     kernels = g_tree_new((GCompareFunc)strcmp);
    g_autoptr(TraceTotals) totals = g_new0(TraceTotals, 1);
    bool whole = true;

    for (; whole && *paths; paths++)
        whole = trace_read(*paths, count_call, &(Tables){calls, kernels}, &totals->summary, err);
    totals->calls = move_rows(calls);
    totals->kernels = move_rows(kernels);
    return whole ? g_steal_pointer(&totals) : NULL;
}

void trace_totals_free(TraceTotals *totals)
{
    g_ptr_array_unref(totals->calls);
    g_ptr_array_unref(totals->kernels);
    g_free(totals);
}
