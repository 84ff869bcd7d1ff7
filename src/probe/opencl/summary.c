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
    char *name;
    CallFigures sum, mean;
    double longest_ns;
} CallSummary;

typedef struct {
    double count, timed, device_ns;
} KernelFigures;

typedef struct {
    char *name;
    KernelFigures sum, mean;
} KernelSummary;

typedef struct {
    const char *name;
    int runs;
    cJSON *points;
    GPtrArray *calls, *kernels;
    gint64 unfinished_calls, incomplete_processes;
} TraceOfVariant;

static const StructType call_figures_type =
    STRUCT_TYPE(CallFigures, {FIELD(CallFigures, count)}, {FIELD(CallFigures, errors)},
                {FIELD(CallFigures, time_ns)}, {FIELD(CallFigures, wait_ns)},
                {FIELD(CallFigures, device_ns)}, {FIELD(CallFigures, bytes)});
static const StructType call_type = STRUCT_TYPE(
    CallSummary, {FIELD(CallSummary, name)}, {FIELD_INLINE(CallSummary, sum, call_figures_type)},
    {FIELD(CallSummary, longest_ns)}, {FIELD_NESTED(CallSummary, mean, call_figures_type)});
static const StructType kernel_figures_type =
    STRUCT_TYPE(KernelFigures, {FIELD(KernelFigures, count)}, {FIELD(KernelFigures, timed)},
                {FIELD(KernelFigures, device_ns)});
static const StructType kernel_type =
    STRUCT_TYPE(KernelSummary, {FIELD(KernelSummary, name)},
                {FIELD_INLINE(KernelSummary, sum, kernel_figures_type)},
                {FIELD_NESTED(KernelSummary, mean, kernel_figures_type)});
static const StructType variant_trace_type = STRUCT_TYPE(
    TraceOfVariant, {FIELD(TraceOfVariant, points)}, {FIELD_BORROWED(TraceOfVariant, name)},
    {FIELD(TraceOfVariant, runs)}, {FIELD_MAP(TraceOfVariant, calls, call_type)},
    {FIELD_MAP(TraceOfVariant, kernels, kernel_type)}, {FIELD(TraceOfVariant, unfinished_calls)},
    {FIELD(TraceOfVariant, incomplete_processes)});

/* Either kind of summary starts with its name. */
static void *summary_named(GPtrArray *list, GHashTable *index, const char *name, size_t size)
{
    char **summary = g_hash_table_lookup(index, name);

    if (!summary) {
        summary = g_malloc0(size);
        *summary = g_strdup(name);
        g_ptr_array_add(list, summary);
        g_hash_table_insert(index, *summary, summary);
    }
    return summary;
}

static void add_call(CallSummary *call, const TraceCallTotal *total, int runs)
{
    CallFigures *sum = &call->sum;

    sum->count += (double)total->count;
    sum->errors += (double)total->errors;
    sum->time_ns += (double)total->time_ns;
    sum->wait_ns += (double)total->wait_ns;
    sum->device_ns += (double)total->device_ns;
    sum->bytes += (double)total->bytes;
    call->longest_ns = MAX(call->longest_ns, (double)total->longest_ns);
    call->mean = (CallFigures){sum->count / runs,   sum->errors / runs,    sum->time_ns / runs,
                               sum->wait_ns / runs, sum->device_ns / runs, sum->bytes / runs};
}

static void add_kernel(KernelSummary *kernel, const TraceKernelTotal *total, int runs)
{
    KernelFigures *sum = &kernel->sum;

    sum->count += (double)total->count;
    sum->timed += (double)total->timed;
    sum->device_ns += (double)total->device_ns;
    kernel->mean = (KernelFigures){sum->count / runs, sum->timed / runs, sum->device_ns / runs};
}

static bool add_runs(TraceOfVariant *variant, const TracedRun *runs, GError **err)
{
    g_autoptr(GHashTable) calls = g_hash_table_new(g_str_hash, g_str_equal),
                          kernels = g_hash_table_new(g_str_hash, g_str_equal);

    for (const TracedRun *run = runs; run < runs + variant->runs; run++) {
        g_autoptr(TraceTotals) totals =
            run->path ? trace_totals_read(run->path, err) : g_new0(TraceTotals, 1);
        if (!totals)
            return false;
        if (run->point)
            json_push_unique(variant->points, run->point);
        variant->unfinished_calls += (gint64)totals->summary.unfinished_calls;
        variant->incomplete_processes += totals->summary.incomplete_processes;
        LIST_EACH (const TraceCallTotal, call, totals->calls)
            add_call(summary_named(variant->calls, calls, call->name, sizeof(CallSummary)), call,
                     variant->runs);
        LIST_EACH (const TraceKernelTotal, kernel, totals->kernels)
            add_kernel(
                summary_named(variant->kernels, kernels, kernel->name, sizeof(KernelSummary)),
                kernel, variant->runs);
    }
    return true;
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

static void print_calls(GString *out, const GPtrArray *calls)
{
    g_autoptr(Grid) grid =
        grid_with_headings(WORDS("call", "count", "errors", "host", "longest", "device", "moved"));

    LIST_EACH (const CallSummary, call, calls) {
        const CallFigures *mean = &call->mean;
        grid_row(grid);
        grid_left(grid, call->name);
        grid_take_right(grid, format_quantity(mean->count, ""));
        grid_take_right(grid, format_quantity(mean->errors, ""));
        grid_take_right(grid, format_ns(mean->time_ns));
        grid_take_right(grid, format_ns(call->longest_ns));
        grid_take_right(grid, format_ns(mean->device_ns));
        grid_take_right(grid, mean->bytes > 0 ? format_quantity(mean->bytes, "B") : g_strdup("-"));
    }
    grid_print(grid, g_string_append_c(out, '\n'), 2, 2);
}

static void print_kernels(GString *out, const GPtrArray *kernels)
{
    g_autoptr(Grid) grid = grid_with_headings(WORDS("kernel", "launches", "timed", "device"));

    LIST_EACH (const KernelSummary, kernel, kernels) {
        grid_row(grid);
        grid_left(grid, kernel->name);
        grid_take_right(grid, format_quantity(kernel->mean.count, ""));
        grid_take_right(grid, format_quantity(kernel->mean.timed, ""));
        grid_take_right(grid, format_ns(kernel->mean.device_ns));
    }
    grid_print(grid, g_string_append_c(out, '\n'), 2, 2);
}

static void print_variant(GString *out, const TraceOfVariant *variant)
{
    g_autofree char *points = json_join(variant->points, ", ");
    int width = output_width();

    print_wrapped(out, width, 0, 2, "%s%s%s%s", variant->name, *points ? " (point " : "", points,
                  *points ? ")" : "");
    if (!variant->calls->len) {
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
    print_calls(out, variant->calls);
    if (variant->kernels->len)
        print_kernels(out, variant->kernels);
}

bool opencl_summarise(const TracedRuns *found, cJSON *variants, GString *text, GError **err)
{
    const TracedRun *runs = &g_array_index(found->runs, TracedRun, 0);
    bool read = true;

    for (guint first = 0, end = 0; read && first < found->runs->len; first = end) {
        while (end < found->runs->len && text_equal(runs[end].variant, runs[first].variant))
            end++;

        TraceOfVariant variant = {.name = runs[first].variant,
                                  .runs = (int)(end - first),
                                  .points = cJSON_CreateArray(),
                                  .calls = g_ptr_array_new(),
                                  .kernels = g_ptr_array_new()};
        if ((read = add_runs(&variant, runs + first, err))) {
            json_push(variants, struct_json(&variant_trace_type, &variant));
            print_variant(g_string_append(text, first ? "\n" : ""), &variant);
        }
        struct_clear(&variant_trace_type, &variant);
    }
    return read;
}
