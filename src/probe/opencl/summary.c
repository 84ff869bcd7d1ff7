#include "probe/opencl/summary.h"

#include "base/fields.h"
#include "base/text.h"
#include "probe/opencl/trace/totals.h"
#include "report/grid.h"
#include "report/quantity.h"

typedef struct {
    double count, errors, time_ns, wait_ns, device_ns, bytes;
} CallFigures;

typedef struct {
    CallFigures sum, mean;
    double longest_ns;
} CallSummary;

typedef struct {
    double count, timed, device_ns;
} KernelFigures;

typedef struct {
    KernelFigures sum, mean;
} KernelSummary;

typedef struct {
    char *name;
    int runs;
    cJSON *points, *calls, *kernels;
    gint64 unfinished_calls, incomplete_processes;
} VariantTrace;

static const StructType call_figures_type =
    STRUCT_TYPE(CallFigures, {FIELD(CallFigures, count)}, {FIELD(CallFigures, errors)},
                {FIELD(CallFigures, time_ns)}, {FIELD(CallFigures, wait_ns)},
                {FIELD(CallFigures, device_ns)}, {FIELD(CallFigures, bytes)});
static const StructType call_type = STRUCT_TYPE(
    CallSummary, {FIELD_INLINE(CallSummary, sum, call_figures_type)},
    {FIELD(CallSummary, longest_ns)}, {FIELD_NESTED(CallSummary, mean, call_figures_type)});
static const StructType kernel_figures_type =
    STRUCT_TYPE(KernelFigures, {FIELD(KernelFigures, count)}, {FIELD(KernelFigures, timed)},
                {FIELD(KernelFigures, device_ns)});
static const StructType kernel_type =
    STRUCT_TYPE(KernelSummary, {FIELD_INLINE(KernelSummary, sum, kernel_figures_type)},
                {FIELD_NESTED(KernelSummary, mean, kernel_figures_type)});
static const StructType variant_trace_type = STRUCT_TYPE(
    VariantTrace, {FIELD(VariantTrace, points)}, {FIELD(VariantTrace, name)},
    {FIELD(VariantTrace, runs)}, {FIELD(VariantTrace, calls)}, {FIELD(VariantTrace, kernels)},
    {FIELD(VariantTrace, unfinished_calls)}, {FIELD(VariantTrace, incomplete_processes)});

static CallFigures call_over(const TraceCallTotal *call, double runs)
{
    return (CallFigures){(double)call->count / runs,     (double)call->errors / runs,
                         (double)call->time_ns / runs,   (double)call->wait_ns / runs,
                         (double)call->device_ns / runs, (double)call->bytes / runs};
}

static KernelFigures kernel_over(const TraceKernelTotal *kernel, double runs)
{
    return (KernelFigures){(double)kernel->count / runs, (double)kernel->timed / runs,
                           (double)kernel->device_ns / runs};
}

static char *format_ns(double ns)
{
    return ns > 0 ? format_quantity(ns * 1e-9, "s") : g_strdup("-");
}

static Grid *grid_with_headings(const char *const *headings)
{
    Grid *grid = grid_new();

    grid_left(grid, *headings);
    while (*++headings)
        grid_right(grid, *headings);
    return grid;
}

static void add_calls(VariantTrace *variant, GString *out, const GPtrArray *calls)
{
    g_autoptr(Grid) grid =
        grid_with_headings(WORDS("call", "count", "errors", "host", "longest", "device", "moved"));

    LIST_EACH (const TraceCallTotal, call, calls) {
        CallSummary row = {call_over(call, 1), call_over(call, variant->runs),
                           (double)call->longest_ns};
        json_set_new(variant->calls, call->name, struct_json(&call_type, &row));
        grid_row(grid);
        grid_left(grid, call->name);
        grid_take_right(grid, format_quantity(row.mean.count, ""));
        grid_take_right(grid, format_quantity(row.mean.errors, ""));
        grid_take_right(grid, format_ns(row.mean.time_ns));
        grid_take_right(grid, format_ns(row.longest_ns));
        grid_take_right(grid, format_ns(row.mean.device_ns));
        grid_take_right(grid,
                        row.mean.bytes > 0 ? format_quantity(row.mean.bytes, "B") : g_strdup("-"));
    }
    grid_print(grid, g_string_append_c(out, '\n'), 2, 2);
}

static void add_kernels(VariantTrace *variant, GString *out, const GPtrArray *kernels)
{
    g_autoptr(Grid) grid = grid_with_headings(WORDS("kernel", "launches", "timed", "device"));

    LIST_EACH (const TraceKernelTotal, kernel, kernels) {
        KernelSummary row = {kernel_over(kernel, 1), kernel_over(kernel, variant->runs)};
        json_set_new(variant->kernels, kernel->name, struct_json(&kernel_type, &row));
        grid_row(grid);
        grid_left(grid, kernel->name);
        grid_take_right(grid, format_quantity(row.mean.count, ""));
        grid_take_right(grid, format_quantity(row.mean.timed, ""));
        grid_take_right(grid, format_ns(row.mean.device_ns));
    }
    grid_print(grid, g_string_append_c(out, '\n'), 2, 2);
}

static void add_totals(VariantTrace *variant, GString *out, const TraceTotals *totals)
{
    g_autofree char *points = json_join(variant->points, ", ");
    int width = output_width();

    print_wrapped(out, width, 0, 2, "%s%s%s%s", variant->name, *points ? " (point " : "", points,
                  *points ? ")" : "");
    if (!totals->calls->len) {
        print_wrapped(out, width, 2, 2, "No OpenCL call was recorded.");
        return;
    }
    if (variant->runs == 1)
        print_wrapped(out, width, 2, 2, "Totals of one run.");
    else
        print_wrapped(out, width, 2, 2,
                      "A run's totals, as the mean of %d runs. The longest call is of any run.",
                      variant->runs);
    if (variant->unfinished_calls)
        print_wrapped(out, width, 2, 2, "A process ended inside a call, which has no time.");
    if (variant->incomplete_processes)
        print_wrapped(out, width, 2, 2, "A trace could not grow, so calls are missing.");
    add_calls(variant, out, totals->calls);
    if (totals->kernels->len)
        add_kernels(variant, out, totals->kernels);
}

static bool summarise_variant(const TracedRun *runs, int count, cJSON *variants, GString *text,
                              GError **err)
{
    g_autoptr(cJSON) points = cJSON_CreateArray(), calls = cJSON_CreateObject(),
                     kernels = cJSON_CreateObject();
    g_autofree const char **paths = g_new0(const char *, count + 1);

    for (int i = 0, traced = 0; i < count; i++) {
        if (runs[i].path)
            paths[traced++] = runs[i].path;
        if (runs[i].point)
            json_push_unique(points, runs[i].point);
    }

    g_autoptr(TraceTotals) totals = trace_totals_read(paths, err);
    if (!totals)
        return false;

    VariantTrace variant = {runs->variant,
                            count,
                            points,
                            calls,
                            kernels,
                            (gint64)totals->summary.unfinished_calls,
                            totals->summary.incomplete_processes};
    add_totals(&variant, g_string_append(text, text->len ? "\n" : ""), totals);
    json_push(variants, struct_json(&variant_trace_type, &variant));
    return true;
}

bool opencl_summarise(const TracedRuns *found, cJSON *variants, GString *text, GError **err)
{
    const TracedRun *runs = &g_array_index(found->runs, TracedRun, 0);

    for (guint first = 0, end; first < found->runs->len; first = end) {
        end = traced_runs_end_of_variant(found, first);
        if (!summarise_variant(runs + first, (int)(end - first), variants, text, err))
            return false;
    }
    return true;
}
