#include "probe/opencl/listing.h"

#include <inttypes.h>

#include "base/json_print.h"
#include "base/text.h"
#include "probe/opencl/trace/json_out.h"
#include "probe/opencl/trace/trace.h"

typedef struct {
    FILE *out;
    const TracedRun *run;
    uint64_t index; /* within the run */
    int64_t origin_ns;
    bool any;
} Listing;

static int64_t start_in_run(Listing *listing, const TraceCall *call)
{
    if (!listing->index)
        listing->origin_ns = call->start_ns;
    return call->start_ns - listing->origin_ns;
}

static bool list_as_text(const TraceCall *call, void *data, GError **err)
{
    Listing *listing = data;
    g_autoptr(GString) what = g_string_new(call->name);
    double start_ms = (double)start_in_run(listing, call) / 1e6;

    if (call->kernel)
        g_string_append_printf(what, " %s", call->kernel);
    if (call->bytes)
        g_string_append_printf(what, ", %" PRIu64 " bytes", call->bytes);
    if (call->has_device_times)
        g_string_append_printf(what, ", %.3f ms on the device",
                               (double)(call->device.end - call->device.start) / 1e6);
    if (call->result)
        g_string_append_printf(what, ", error %d", call->result);
    if (!call->finished)
        g_string_append(what, ", unfinished");

    g_autofree char *safe = text_printable(what->str, false);
    fprintf(listing->out, "%7" PRIu64 " %11.3f %10.3f %8u  %s\n", listing->index++, start_ms,
            (double)(call->end_ns - call->start_ns) / 1e6, call->thread, safe);
    return trace_json_written(listing->out, err);
}

static bool list_as_json(const TraceCall *call, void *data, GError **err)
{
    Listing *listing = data;
    g_autoptr(GString) line = g_string_new(listing->any ? ",\n    " : "\n    ");
    int64_t start_ns = start_in_run(listing, call);

    listing->any = true;
    json_print_text(g_string_append(line, "{\"variant\": "), listing->run->variant);
    json_print_text(g_string_append(line, ", \"point\": "), listing->run->point);
    json_print_text(g_string_append(line, ", \"call\": "), call->name);
    json_print_text(g_string_append(line, ", \"kernel\": "), call->kernel);
    g_string_append_printf(line,
                           ", \"repetition\": %d, \"index\": %" PRIu64 ", \"process\": %u, "
                           "\"thread\": %u, \"start_ns\": %" PRId64 ", \"bytes\": %" PRIu64,
                           listing->run->repetition, listing->index++, call->process, call->thread,
                           start_ns, call->bytes);
    if (call->finished)
        g_string_append_printf(line, ", \"time_ns\": %" PRId64 ", \"result\": %d",
                               call->end_ns - call->start_ns, call->result);
    else
        g_string_append(line, ", \"time_ns\": null, \"result\": null");
    if (call->has_device_times)
        g_string_append_printf(line, ", \"device_ns\": %" PRIu64 "}",
                               call->device.end - call->device.start);
    else
        g_string_append(line, ", \"device_ns\": null}");
    fputs(line->str, listing->out);
    return trace_json_written(listing->out, err);
}

bool opencl_list_calls(const TracedRuns *found, bool json, FILE *out, GError **err)
{
    Listing listing = {.out = out};
    bool read = true;

    fputs(json ? "[" : "", out);
    for (guint i = 0; read && i < found->runs->len; i++) {
        listing.run = &g_array_index(found->runs, TracedRun, i);
        listing.index = 0;

        g_autofree char *name = text_printable(listing.run->variant, false);
        if (!json)
            fprintf(out, "%s%s, repetition %d\n%7s %11s %10s %8s  call\n", i ? "\n" : "", name,
                    listing.run->repetition, "#", "start ms", "host ms", "thread");
        read =
            !listing.run->path ||
            trace_read(listing.run->path, json ? list_as_json : list_as_text, &listing, NULL, err);
    }
    fputs(json ? "\n  ]" : "", out);
    return read;
}
