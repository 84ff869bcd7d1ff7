#include "cli/export_files.h"

#include "base/fs.h"
#include "base/shell.h"
#include "base/text.h"
#include "record/run_files.h"
#include "store/find.h"

#define LONGEST_LABEL 80

/* The point tells apart recordings, and names that have lost their difference. */
static char *folder_of(const char *top, const TableVariant *variant, const Row *row)
{
    g_autofree char *label = g_strndup(variant->name, LONGEST_LABEL);

    g_strcanon(label, SHELL_NAME_LETTERS "=+-", '_');
    return g_strdup_printf("%s/%s.%s/%s%d", top, label, row->point, row->warmup ? "warmup-" : "",
                           row->round);
}

static bool export_run(const char *entry_dir, const TableVariant *variant, const Row *row,
                       const char *top, cJSON *files, GError **err)
{
    g_autofree char *folder = folder_of(top, variant, row);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    if (!run_files_copy(entry_dir, row, folder, names, err))
        return false;
    LIST_EACH (const char, name, names) {
        cJSON *file = json_push(files, cJSON_CreateObject());
        json_set_text(file, "variant", variant->name);
        json_set_number(file, "round", row->round);
        json_set_text(file, "name", name);
        json_set_format(file, "path", "%s/%s", folder, name);
    }
    return true;
}

bool export_files(Invocation *call, const Table *table, const char *folder, bool warmups,
                  GError **err)
{
    g_autoptr(cJSON) files = cJSON_CreateArray();
    g_autoptr(Entry) entry = NULL;
    const char *cid = NULL;

    LIST_EACH (const TableVariant, variant, table->variants) {
        for (guint i = 0; i < variant->rows->len; i++) {
            const Row *row = variant_row(variant, i);
            if ((row->warmup && !warmups) || !json_get(row->recording->header->plan, "keep"))
                continue;
            if (!text_equal(cid, row->recording->experiment)) {
                cid = row->recording->experiment;
                g_clear_pointer(&entry, entry_free);
                entry = store_find_in(call->store, "experiment", cid, err);
            }
            if (!entry || !export_run(entry->path, variant, row, folder, files, err))
                return false;
        }
    }

    int count = json_length(files);
    if (!count)
        return fail(err, "these runs kept no files; --keep=GLOB stores them");
    say(call, "Wrote %d file%s to %s", count, text_plural(count), folder);
    json_set(call->result, "files", g_steal_pointer(&files));
    return true;
}
