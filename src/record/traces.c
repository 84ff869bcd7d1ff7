#include "record/traces.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"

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

/* A link could bring any file into the record. */
static GPtrArray *plain_files(const char *dir)
{
    static bool warned; /* each run is likely to leave the same */
    g_autoptr(GPtrArray) names = fs_list(dir);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(dir, name);
        struct stat status;
        if (!name[strspn(name, SHELL_NAME_LETTERS ".-")] && lstat(path, &status) == 0 &&
            S_ISREG(status.st_mode)) {
            g_ptr_array_add(files, g_strdup(name));
        } else if (!warned) {
            warn("\"%s\" is left out of the trace, which keeps only plain files whose names have "
                 "only [A-Za-z0-9_.-]",
                 name);
            warned = true;
        }
    }
    return files;
}

bool traces_keep(const char *trace, const char *entry_dir, const Row *row, GError **err)
{
    g_autoptr(GPtrArray) files = plain_files(trace);
    g_autofree char *dir = traces_dir(entry_dir, row);

    if (!files->len || !dir)
        return true;

    g_autofree char *parent = g_path_get_dirname(dir);
    g_autoptr(Scratch) draft = scratch_new(parent, err);
    /* A run that was killed before it was journalled may have left its trace. */
    return draft && fs_copy_files(trace, files, draft, err) && fs_discard(dir, err) &&
           fs_publish(draft, dir, err);
}

const Probe *recording_probe(const Recording *recording)
{
    return probe_of_plan(recording->header->plan);
}

const ProbeBreakdown *traced_parts_of(const TableVariant *variant)
{
    const Probe *probe = recording_probe(variant->recording);

    for (const ProbeBreakdown *by = probe ? probe->breakdowns : NULL; by && by->prefix; by++) {
        if (text_equal(by->kind, TRACE_PART_KIND))
            return by;
    }
    return NULL;
}

/* Then an item that the run lacks may be among them. */
static bool has_other_items(const TableVariant *variant, const Probe *probe, guint row)
{
    for (const ProbeBreakdown *by = probe->breakdowns; by && by->prefix; by++) {
        g_autofree char *name = g_strconcat(by->prefix, TRACE_OTHER_ITEMS ".count", NULL);
        if (columns_get(&variant->metrics, name, row) > 0)
            return true;
    }
    return false;
}

/* What was counted but not timed has an unknown time, which must stay unknown. */
static void fill_zeros(TableVariant *variant, const Probe *probe, const char *name)
{
    g_autofree char *count_name =
        g_strdup_printf("%.*s.count", (int)(strrchr(name, '.') - name), name);
    bool is_bytes = g_str_has_suffix(name, ".bytes");

    for (guint row = 0; row < variant->rows->len; row++) {
        bool traced = !isnan(columns_get(&variant->metrics, probe->event_count, row));
        bool called = columns_get(&variant->metrics, count_name, row) > 0;
        if (traced && (is_bytes || !called) && isnan(columns_get(&variant->metrics, name, row)) &&
            !has_other_items(variant, probe, row))
            columns_set(&variant->metrics, name, row, 0);
    }
}

static void add_parts(TableVariant *variant)
{
    const ProbeBreakdown *by = traced_parts_of(variant);
    char **kind = &variant->description->part_kind;

    if (!by || (variant->parts.names->len && !text_equal(*kind, by->kind)))
        return;
    LIST_EACH (const char, metric, variant->metrics.names) {
        g_autofree char *item = breakdown_item(by, metric);
        if (!item)
            continue;
        columns_add(&variant->parts, item,
                    g_array_copy((GArray *)columns_find(&variant->metrics, metric)));
        if (!*kind)
            *kind = g_strdup(by->kind);
    }
}

void traces_fill_zeros(Table *table)
{
    g_autoptr(GPtrArray) names = table_metrics(table);

    for (guint n = 0; n < names->len; n++) {
        const Probe *probe = probe_of_metric(names->pdata[n]);
        for (guint v = 0; probe && probe->event_count && v < table->variants->len; v++)
            fill_zeros(table_variant(table, v), probe, names->pdata[n]);
    }
    LIST_EACH (TableVariant, variant, table->variants)
        add_parts(variant);
}

bool traces_add_to_ck_run(cJSON *run, const char *entry_dir, const Row *row, GError **err)
{
    const Probe *probe = recording_probe(row->recording);

    if (!probe || !probe->write_ck || !json_yes(row->recording->header->plan, probe->ck_key))
        return true;

    g_autofree char *dir = traces_dir(entry_dir, row), *list = NULL;
    if (!dir || !fs_is_dir(dir))
        return json_set(run, probe->ck_key, cJSON_CreateArray());

    size_t length;
    FILE *memory = open_memstream(&list, &length);
    if (!memory)
        return fail_errno(err, "cannot convert %s", dir);

    bool written = probe->write_ck(dir, memory, err);
    fclose(memory);
    return written && json_set(run, probe->ck_key, cJSON_CreateRaw(list));
}
