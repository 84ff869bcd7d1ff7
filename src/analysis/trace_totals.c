#include "analysis/trace_totals.h"

#include "base/text.h"
#include "probe/opencl/trace/totals.h"

static void add_to(cJSON *sums, const char *key, uint64_t value)
{
    double before = json_get(sums, key) ? json_number(sums, key) : 0;
    json_set_number(sums, key, before + (double)value);
}

/* `index` finds a name in constant time, which a JSON object cannot. */
static cJSON *row_named(cJSON *rows, GHashTable *index, const char *name)
{
    cJSON *row = g_hash_table_lookup(index, name);

    if (!row) {
        row = json_set_new(rows, name, cJSON_CreateObject());
        g_hash_table_insert(index, row->string, row);
    }
    return row;
}

static void add_totals(cJSON *variant, GHashTable *calls, GHashTable *kernels,
                       const TraceTotals *totals)
{
    add_to(variant, "unfinished_calls", totals->summary.unfinished_calls);
    add_to(variant, "incomplete_processes", totals->summary.incomplete_processes);
    for (size_t i = 0; i < totals->call_count; i++) {
        const TraceCallTotal *call = &totals->calls[i];
        cJSON *row = row_named(json_get(variant, "calls"), calls, call->name);
        add_to(row, "count", call->count);
        add_to(row, "errors", call->errors);
        add_to(row, "time_ns", call->time_ns);
        add_to(row, "wait_ns", call->wait_ns);
        add_to(row, "device_ns", call->device_ns);
        add_to(row, "bytes", call->bytes);
        if (!(json_number(row, "longest_ns") > (double)call->longest_ns))
            json_set_number(row, "longest_ns", (double)call->longest_ns);
    }
    for (size_t i = 0; i < totals->kernel_count; i++) {
        const TraceKernelTotal *kernel = &totals->kernels[i];
        cJSON *row = row_named(json_get(variant, "kernels"), kernels, kernel->name);
        add_to(row, "count", kernel->count);
        add_to(row, "timed", kernel->timed);
        add_to(row, "device_ns", kernel->device_ns);
    }
}

static void add_means(const cJSON *rows, guint runs)
{
    JSON_EACH (row, rows) {
        cJSON *mean = cJSON_CreateObject();
        JSON_EACH (sum, row) {
            if (!text_equal(sum->string, "longest_ns"))
                json_set_number(mean, sum->string, json_value(sum) / runs);
        }
        json_set(row, "mean", mean);
    }
}

static bool describe_variant(cJSON *variant, const TracedRun *runs, guint count, GError **err)
{
    g_autoptr(GHashTable) calls = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) kernels = g_hash_table_new(g_str_hash, g_str_equal);
    cJSON *points = json_list_in(variant, "points");

    json_set_text(variant, "name", runs->variant);
    json_set_number(variant, "runs", count);
    json_object_in(variant, "calls");
    json_object_in(variant, "kernels");
    for (guint i = 0; i < count; i++) {
        g_autoptr(TraceTotals) totals =
            runs[i].path ? trace_totals_read(runs[i].path, err) : g_new0(TraceTotals, 1);
        if (!totals)
            return false;
        add_totals(variant, calls, kernels, totals);
        if (runs[i].point)
            json_push_unique(points, runs[i].point);
    }
    add_means(json_get(variant, "calls"), count);
    add_means(json_get(variant, "kernels"), count);
    return true;
}

cJSON *analyse_traces(const TracedRuns *found, GError **err)
{
    g_autoptr(cJSON) findings = cJSON_CreateObject();
    cJSON *variants = json_list_in(findings, "variants");
    const TracedRun *runs = &g_array_index(found->runs, TracedRun, 0);

    for (guint first = 0, end = 0; first < found->runs->len; first = end) {
        while (end < found->runs->len && text_equal(runs[end].variant, runs[first].variant))
            end++;
        if (!describe_variant(json_push_object(variants), runs + first, end - first, err))
            return NULL;
    }
    return g_steal_pointer(&findings);
}
