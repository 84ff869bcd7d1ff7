#include "import/store.h"

#include <math.h>

#include "base/text.h"
#include "record/point_files.h"
#include "record/recording_draft.h"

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
        if (value_was_not_finite(value))
            json_push_text(json_list_in(line, "not_finite"), name);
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

bool import_has_points(const Table *table)
{
    g_autoptr(GPtrArray) metrics = table_metrics(table);

    return (double)table_rows(table) * MAX(1, metrics->len) <= MOST_VALUES_FOR_POINTS &&
           table->variants->len <= MOST_VARIANTS_FOR_POINTS;
}

bool import_store(Table *table, const Store *store, const Destination *destination, GError **err)
{
    g_autoptr(cJSON) header = whole_header(table);
    g_autoptr(RecordingDraft) draft = recording_draft_new(store, destination, header, err);
    Recording *recording = table->recordings->pdata[0];
    JournalTarget target = {table, recording, 0, table->variants->len};

    if (!draft || !write_journal(table, draft->dir, err) ||
        (import_has_points(table) &&
         !points_derive(draft->experiment->path, draft->dir, &target, err)) ||
        !recording_finish(draft->dir, recording->outcome, err) ||
        !recording_draft_publish(draft, err))
        return false;
    recording->experiment = entry_cid(draft->experiment);
    return true;
}
