#include "import/store.h"

#include <math.h>

#include "record/point_files.h"
#include "record/recording_draft.h"

/* CK's point files hold every value several times over, and CK loads them whole. */
#define MOST_VALUES_FOR_POINTS 100000
#define MOST_VARIANTS_FOR_POINTS 1000

static Run *run_of_row(const TableVariant *variant, guint variant_index, guint index)
{
    const Row *row = variant_row(variant, index);
    Run *run = run_new();

    run->variant = (int)variant_index;
    run->round = row->round;
    if (row->position)
        run->position = row->position;
    run->status = row->status;
    run->reason = g_strdup(row->reason);
    run->warmup = row->warmup;
    run->step = row->step;
    run->metrics = cJSON_CreateObject();
    LIST_EACH (const char, name, variant->metrics.names) {
        double value = columns_get(&variant->metrics, name, index);
        /* The first row names every column, so that they read back in the same order. */
        if (!isnan(value) || !index)
            json_set_new(run->metrics, name, cJSON_CreateNumber(value));
        if (value_was_not_finite(value))
            list_add(&run->not_finite, g_strdup(name));
    }
    return run;
}

static bool write_journal(const Table *table, const char *dir, GError **err)
{
    g_autoptr(Journal) journal = journal_open(dir, err);

    for (guint v = 0; journal && v < table->variants->len; v++) {
        const TableVariant *variant = table->variants->pdata[v];
        for (guint i = 0; i < variant->rows->len; i++) {
            g_autoptr(Run) run = run_of_row(variant, v, i);
            if (!journal_write(journal, run, err))
                return false;
        }
    }
    return journal && journal_sync(journal, err);
}

static RecordingHeader *whole_header(const Table *table)
{
    RecordingHeader *header = struct_copy(&header_type, table_recording(table, 0)->header);

    LIST_EACH (const TableVariant, variant, table->variants)
        list_add(&header->variants, variant_describe(variant));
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
    g_autoptr(RecordingHeader) header = whole_header(table);
    g_autoptr(RecordingDraft) draft = recording_draft_open(store, destination, header, err);
    Recording *recording = table->recordings->pdata[0];
    JournalTarget target = {table, recording, 0, table->variants->len};

    if (!draft || !write_journal(table, draft->dir, err) ||
        (import_has_points(table) &&
         !points_derive(draft->experiment->path, draft->dir, &target, err)) ||
        !recording_write_outcome(draft->dir, recording->outcome, err) ||
        !recording_draft_publish(draft, err))
        return false;
    recording->experiment = entry_cid(draft->experiment);
    return true;
}
