#include "report/terminal_trace.h"

#include <inttypes.h>

#include "base/text.h"
#include "probe/opencl/trace/json_out.h"
#include "report/grid.h"
#include "report/quantity.h"

static char *format_ns(double ns)
{
    return ns > 0 ? format_quantity(ns * 1e-9, "s") : g_strdup("-");
}

static void add_headings(Grid *grid, const char *const *headings)
{
    grid_left(grid, *headings);
    while (*++headings)
        grid_right(grid, *headings);
}

static void print_calls(GString *out, const cJSON *calls)
{
    g_autoptr(Grid) grid = grid_new();

    add_headings(grid, WORDS("call", "count", "errors", "host", "longest", "device", "moved"));
    JSON_EACH (call, calls) {
        const cJSON *mean = json_get(call, "mean");
        double bytes = json_number(mean, "bytes");
        grid_row(grid);
        grid_left(grid, call->string);
        grid_take_right(grid, format_quantity(json_number(mean, "count"), ""));
        grid_take_right(grid, format_quantity(json_number(mean, "errors"), ""));
        grid_take_right(grid, format_ns(json_number(mean, "time_ns")));
        grid_take_right(grid, format_ns(json_number(call, "longest_ns")));
        grid_take_right(grid, format_ns(json_number(mean, "device_ns")));
        grid_take_right(grid, bytes > 0 ? format_quantity(bytes, "B") : g_strdup("-"));
    }
    grid_print(grid, g_string_append_c(out, '\n'), 2, 2);
}

static void print_kernels(GString *out, const cJSON *kernels)
{
    g_autoptr(Grid) grid = grid_new();

    add_headings(grid, WORDS("kernel", "launches", "timed", "device"));
    JSON_EACH (kernel, kernels) {
        const cJSON *mean = json_get(kernel, "mean");
        grid_row(grid);
        grid_left(grid, kernel->string);
        grid_take_right(grid, format_quantity(json_number(mean, "count"), ""));
        grid_take_right(grid, format_quantity(json_number(mean, "timed"), ""));
        grid_take_right(grid, format_ns(json_number(mean, "device_ns")));
    }
    grid_print(grid, g_string_append_c(out, '\n'), 2, 2);
}

static void print_variant(GString *out, const cJSON *variant, int width)
{
    const char *name = json_text(variant, "name");
    g_autofree char *points = json_join(json_get(variant, "points"), ", ");
    int runs = json_int(variant, "runs", 0);

    print_wrapped(out, width, 0, 2, "%s%s%s%s", name, *points ? " (point " : "", points,
                  *points ? ")" : "");
    if (!json_first(json_get(variant, "calls"))) {
        print_wrapped(out, width, 2, 2, "No OpenCL call was recorded.");
        return;
    }
    if (runs == 1)
        print_wrapped(out, width, 2, 2, "Totals of one run.");
    else
        print_wrapped(out, width, 2, 2,
                      "A run's totals, as the mean of %d runs. The longest call is of any run.",
                      runs);
    if (json_number(variant, "unfinished_calls") > 0)
        print_wrapped(out, width, 2, 2, "A process ended inside a call, which has no time.");
    if (json_number(variant, "incomplete_processes") > 0)
        print_wrapped(out, width, 2, 2, "A trace could not grow, so calls are missing.");
    print_calls(out, json_get(variant, "calls"));
    if (json_first(json_get(variant, "kernels")))
        print_kernels(out, json_get(variant, "kernels"));
}

void print_trace_totals(GString *out, const cJSON *findings, int width)
{
    const cJSON *variants = json_get(findings, "variants");

    JSON_EACH (variant, variants)
        print_variant(g_string_append(out, variant == json_first(variants) ? "" : "\n"), variant,
                      width);
}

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

bool print_trace_calls(FILE *out, const TracedRuns *found, bool json, GError **err)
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
