#include "ck/calls.h"

#include <math.h>

#include "base/text.h"
#include "ck/points.h"
#include "record/traces.h"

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

/* One call without a time leaves the total unknown. */
static void add_to_totals(Columns *metrics, guint row, const char *group, const char *name,
                          double seconds)
{
    g_autofree char *count_key = g_strconcat(TRACE_METRIC_PREFIX, group, name, ".count", NULL),
                    *time_key = g_strconcat(TRACE_METRIC_PREFIX, group, name, ".time", NULL);
    double count = columns_get(metrics, count_key, row);

    columns_set(metrics, count_key, row, isnan(count) ? 1 : count + 1);
    columns_set(metrics, time_key, row,
                seconds + (isnan(count) ? 0 : columns_get(metrics, time_key, row)));
}

void ck_add_calls(TableVariant *variant, guint row, const cJSON *calls)
{
    if (!cJSON_IsArray(calls))
        return;
    columns_set(&variant->metrics, TRACE_METRIC_PREFIX "calls", row, json_length(calls));
    JSON_EACH (call, calls) {
        const char *name = json_text(call, "call"), *kernel = json_text(call, "name");
        if (name)
            add_to_totals(&variant->metrics, row, "", name,
                          host_seconds(json_get(call, "timestamp")));
        if (kernel && text_equal(name, "clEnqueueNDRangeKernel") && !json_int(call, "errcode", 0))
            add_to_totals(&variant->metrics, row, "kernel.", kernel,
                          device_seconds(json_get(call, "profiling")));
    }
}
