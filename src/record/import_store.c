/* An imported table becomes an ordinary recording. */
#include <math.h>

#include "base/text.h"
#include "record/import.h"
#include "record/points.h"
#include "store/edit.h"

/* CK's point files hold every value several times over, and CK loads them whole. */
#define MOST_VALUES_FOR_POINTS 100000
#define MOST_VARIANTS_FOR_POINTS 1000

static cJSON *journal_line(const TableVariant *variant, guint variant_index, guint index)
{
    const Row *row = variant_row(variant, index);
    cJSON *line = cJSON_CreateObject();

    json_set_number(line, "variant", variant_index);
    json_set_number(line, "round", row->round);
    json_set_text(line, "status", row_status_name(row->status));
    json_set_text(line, "reason", row->reason);
    if (row->warmup)
        json_set_bool(line, "warmup", true);
    if (!isnan(row->step))
        json_set_number(line, "step", row->step);

    cJSON *metrics = json_object_in(line, "metrics");
    for (guint m = 0; m < variant->metrics.names->len; m++) {
        const char *name = variant->metrics.names->pdata[m];
        double value = columns_get(&variant->metrics, name, index);
        /* The first row names every column, so that they read back in the same order. */
        if (!isnan(value) || !index)
            json_set_new(metrics, name, cJSON_CreateNumber(value));
    }
    return line;
}

static bool write_journal(const Table *table, const char *dir, GError **err)
{
    g_autoptr(Journal) journal = journal_open(dir, err);

    for (guint v = 0; journal && v < table->variants->len; v++) {
        const TableVariant *variant = table->variants->pdata[v];
        for (guint i = 0; i < variant->rows->len; i++) {
            g_autoptr(cJSON) line = journal_line(variant, v, i);
            if (!journal_append(journal, line, err))
                return false;
        }
    }
    return journal && journal_sync(journal, err);
}

static cJSON *whole_header(const Table *table)
{
    cJSON *header = json_copy(((Recording *)table->recordings->pdata[0])->header),
          *variants = json_list_in(header, "variants");

    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table->variants->pdata[i];
        cJSON *description = json_push(variants, json_copy(variant->details));
        json_set_copy(description, "factors", variant->factors);
        json_set_copy(description, "choices", variant->choices);
    }
    return header;
}

static bool is_small(const Table *table)
{
    g_autoptr(GPtrArray) metrics = table_metrics(table);

    return (double)table_rows(table) * MAX(1, metrics->len) <= MOST_VALUES_FOR_POINTS &&
           table->variants->len <= MOST_VARIANTS_FOR_POINTS;
}

/* Writes the recording and its points as they will lie in the entry. */
static bool write_draft(Table *table, const Entry *draft, GError **err)
{
    g_autoptr(cJSON) header = whole_header(table);
    g_autofree char *dir = recording_create(draft, header, err);
    JournalTarget target = {table, table->recordings->pdata[0], 0, table->variants->len};

    if (!dir || !write_journal(table, dir, err))
        return false;
    if (is_small(table) && !points_derive(draft->path, dir, &target, err))
        return false;
    return recording_finish(dir, target.recording->outcome, err);
}

static bool move_in(const char *from_dir, const char *to_dir, const char *name, GError **err)
{
    g_autofree char *from = fs_join(from_dir, name), *to = fs_join(to_dir, name);
    return fs_exists(to) || fs_rename(from, to, err);
}

/* The recording goes first: without it, its points would pass for CK's own. */
static bool publish(const char *draft, const Entry *entry, const char *id, GError **err)
{
    g_autofree char *recordings = fs_join(entry->path, "recordings"),
                    *recording = fs_join("recordings", id);
    g_autoptr(GPtrArray) names = fs_list(draft);

    if (!fs_make_dirs(recordings, err) || !move_in(draft, entry->path, recording, err))
        return false;
    for (guint i = 0; i < names->len; i++) {
        if (!move_in(draft, entry->path, names->pdata[i], err))
            return false;
    }
    return true;
}

bool import_store(Table *table, const Store *store, const Destination *destination, GError **err)
{
    g_autoptr(Cid) cid = cid_new(destination->repo, "experiment", NULL);
    g_autoptr(Draft) draft = draft_new(store, cid, err);
    Recording *recording = table->recordings->pdata[0];

    if (!draft || !write_draft(table, &(Entry){.path = draft->dir}, err))
        return false;

    g_autoptr(Entry) entry = experiment_create(store, destination, err);
    if (!entry || !publish(draft->dir, entry, json_text(recording->header, "id"), err))
        return false;
    recording->experiment = entry_cid(entry);
    return true;
}
