#include "record/traces.h"

#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"
#include "probe/opencl/trace/dvdt.h"
#include "probe/opencl/trace/totals.h"
#include "probe/opencl/trace/trim.h"

bool plan_is_traced(const cJSON *plan)
{
    return json_text(plan, "trace") || json_yes(plan, "dvdt_prof");
}

char *traces_folder_name(const char *point)
{
    return point && is_uid(point) ? g_strdup_printf("ckp-%s.traces", point) : NULL;
}

char *traces_dir(const char *entry_dir, const Row *row)
{
    g_autofree char *name = traces_folder_name(row->point);

    if (!name)
        return NULL;
    return g_strdup_printf("%s/%s/%s%d", entry_dir, name, row->warmup ? "warmup-" : "", row->round);
}

bool traces_keep(const char *trace, const char *entry_dir, const Row *row, GError **err)
{
    g_autoptr(GPtrArray) files = fs_list(trace);
    g_autofree char *dir = traces_dir(entry_dir, row);

    if (!files->len || !dir)
        return true;

    g_autofree char *parent = g_path_get_dirname(dir);
    g_autoptr(Scratch) draft = scratch_new(parent, err);
    /* A run that was killed before it was journalled may have left its trace. */
    return draft && fs_copy_files(trace, files, draft, err) && fs_discard(dir, err) &&
           fs_publish(draft, dir, err);
}

static void add_metric(cJSON *metrics, const char *group, const char *name, const char *kind,
                       double value)
{
    g_autofree char *key = g_strconcat(TRACE_METRIC_PREFIX, group, name, ".", kind, NULL);
    json_set_number(metrics, key, value);
}

bool traces_add_metrics(const char *trace, cJSON *metrics, GError **err)
{
    g_autoptr(GPtrArray) files = fs_list(trace);

    json_set_number(metrics, TRACE_METRIC_PREFIX "calls", 0);
    if (!files->len)
        return true;

    g_autoptr(TraceTotals) totals = trace_trim(trace, err) ? trace_totals_read(trace, err) : NULL;
    if (!totals)
        return false;
    if (totals->summary.incomplete_processes)
        return fail(err,
                    "the trace is incomplete, because its file could not grow (is the disk full?)");
    json_set_number(metrics, TRACE_METRIC_PREFIX "calls", (double)totals->summary.calls);
    for (size_t i = 0; i < totals->call_count; i++) {
        const TraceCallTotal *call = &totals->calls[i];
        add_metric(metrics, "", call->name, "count", (double)call->count);
        add_metric(metrics, "", call->name, "time", (double)call->time_ns / 1e9);
        if (call->bytes)
            add_metric(metrics, "", call->name, "bytes", (double)call->bytes);
    }
    for (size_t i = 0; i < totals->kernel_count; i++) {
        const TraceKernelTotal *kernel = &totals->kernels[i];
        add_metric(metrics, "kernel.", kernel->name, "count", (double)kernel->count);
        if (kernel->timed == kernel->count)
            add_metric(metrics, "kernel.", kernel->name, "time", (double)kernel->device_ns / 1e9);
    }
    return true;
}

/* A launch with no device times has a count and an unknown time, which must stay unknown. */
static void fill_zeros(TableVariant *variant, const char *name)
{
    g_autofree char *count_name =
        g_strdup_printf("%.*s.count", (int)(strrchr(name, '.') - name), name);
    bool is_bytes = g_str_has_suffix(name, ".bytes");

    for (guint row = 0; row < variant->rows->len; row++) {
        bool traced = !isnan(columns_get(&variant->metrics, TRACE_METRIC_PREFIX "calls", row));
        bool called = columns_get(&variant->metrics, count_name, row) > 0;
        if (traced && (is_bytes || !called) && isnan(columns_get(&variant->metrics, name, row)))
            columns_set(&variant->metrics, name, row, 0);
    }
}

void traces_fill_zeros(Table *table)
{
    g_autoptr(GPtrArray) names = table_metrics(table);

    for (guint n = 0; n < names->len; n++) {
        for (guint v = 0;
             text_after(names->pdata[n], TRACE_METRIC_PREFIX) && v < table->variants->len; v++)
            fill_zeros(table->variants->pdata[v], names->pdata[n]);
    }
}

char *traces_as_dvdt(const char *entry_dir, const Row *row, GError **err)
{
    g_autofree char *dir = traces_dir(entry_dir, row), *text = NULL;
    size_t length;

    if (!dir || !fs_is_dir(dir))
        return g_strdup("[]");

    FILE *memory = open_memstream(&text, &length);
    if (!memory) {
        error_set_errno(err, "cannot convert %s", dir);
        return NULL;
    }

    bool written = trace_write_dvdt(dir, memory, NULL, err);
    fclose(memory);
    return written ? g_steal_pointer(&text) : NULL;
}
