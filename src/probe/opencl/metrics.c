#include "probe/opencl/metrics.h"

#include <math.h>

#include "base/fields.h"
#include "base/fs_tree.h"
#include "base/text.h"
#include "probe/opencl/trace/totals.h"
#include "probe/opencl/trace/trim.h"

static void add_metric(cJSON *metrics, const char *prefix, const char *name, const char *kind,
                       double value)
{
    g_autofree char *key = g_strconcat(prefix, name, ".", kind, NULL);
    json_set_number(metrics, key, value);
}

bool opencl_collect(const char *dir, cJSON *metrics, GError **err)
{
    g_autoptr(GPtrArray) files = fs_list(dir);

    json_set_number(metrics, OPENCL_CALL_COUNT, 0);
    if (!files->len)
        return true;

    g_autoptr(TraceTotals) totals =
        trace_trim(dir, err) ? trace_totals_read(WORDS(dir), err) : NULL;
    if (!totals)
        return false;
    if (totals->summary.incomplete_processes)
        return fail(err,
                    "the trace is incomplete, because its file could not grow (is the disk full?)");
    json_set_number(metrics, OPENCL_CALL_COUNT, (double)totals->summary.calls);
    LIST_EACH (const TraceCallTotal, call, totals->calls) {
        add_metric(metrics, OPENCL_CALL_PREFIX, call->name, "count", (double)call->count);
        add_metric(metrics, OPENCL_CALL_PREFIX, call->name, "time", (double)call->time_ns / 1e9);
        if (call->bytes)
            add_metric(metrics, OPENCL_CALL_PREFIX, call->name, "bytes", (double)call->bytes);
    }
    LIST_EACH (const TraceKernelTotal, kernel, totals->kernels) {
        add_metric(metrics, OPENCL_KERNEL_PREFIX, kernel->name, "count", (double)kernel->count);
        if (kernel->timed == kernel->count)
            add_metric(metrics, OPENCL_KERNEL_PREFIX, kernel->name, "time",
                       (double)kernel->device_ns / 1e9);
    }
    return true;
}

static double host_seconds(const cJSON *timestamp)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GDateTime) start =
        g_date_time_new_from_iso8601(json_text_or(timestamp, "start", ""), zone);
    g_autoptr(GDateTime) end =
        g_date_time_new_from_iso8601(json_text_or(timestamp, "end", ""), zone);

    return start && end ? (double)g_date_time_difference(end, start) / G_USEC_PER_SEC : NAN;
}

/* A device's clock can be too large for a double to hold its nanoseconds. */
static double device_seconds(const cJSON *profiling)
{
    g_autofree char *from = json_scalar_text(json_get(profiling, "start")),
                    *to = json_scalar_text(json_get(profiling, "end"));
    guint64 start, end;

    if (!from || !to || !g_ascii_string_to_unsigned(from, 10, 0, G_MAXUINT64, &start, NULL) ||
        !g_ascii_string_to_unsigned(to, 10, start, G_MAXUINT64, &end, NULL))
        return NAN;
    return (double)(end - start) / 1e9;
}

/* `index` finds a name in constant time. One call without a time leaves the total unknown. */
static void add_to_total(cJSON *metrics, GHashTable *index, const char *prefix, const char *name,
                         const char *kind, double value)
{
    g_autofree char *key = g_strconcat(prefix, name, ".", kind, NULL);
    cJSON *total = g_hash_table_lookup(index, key);

    if (!total) {
        total = json_set_new(metrics, key, cJSON_CreateNumber(0));
        g_hash_table_insert(index, total->string, total);
    }
    total->valuedouble += value;
}

void opencl_read_dvdt(const cJSON *calls, cJSON *metrics)
{
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);

    json_set_number(metrics, OPENCL_CALL_COUNT, json_length(calls));
    JSON_EACH (call, calls) {
        const char *name = json_text(call, "call"), *kernel = json_text(call, "name");
        if (!name)
            continue;
        add_to_total(metrics, index, OPENCL_CALL_PREFIX, name, "count", 1);
        add_to_total(metrics, index, OPENCL_CALL_PREFIX, name, "time",
                     host_seconds(json_get(call, "timestamp")));
        if (!kernel || !text_equal(name, "clEnqueueNDRangeKernel") || json_int(call, "errcode", 0))
            continue;
        add_to_total(metrics, index, OPENCL_KERNEL_PREFIX, kernel, "count", 1);
        add_to_total(metrics, index, OPENCL_KERNEL_PREFIX, kernel, "time",
                     device_seconds(json_get(call, "profiling")));
    }
}
