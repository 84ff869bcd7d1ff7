#include "import/importer.h"

#include <math.h>

#include "base/hash.h"
#include "base/json_print.h"
#include "base/text.h"
#include "plan/variant.h"

#define MOST_VARIANTS 100000
/* Rows times columns, over all files. */
#define MOST_CELLS 100000000
#define MOST_NOTES_OF_A_KIND 5

const StructType import_options_type = STRUCT_TYPE(
    ImportOptions, {FIELD(ImportOptions, name)}, {FIELD(ImportOptions, encoding)},
    {FIELD(ImportOptions, delimiter)}, {FIELD(ImportOptions, decimal)},
    {FIELD(ImportOptions, header)}, {FIELD(ImportOptions, columns)}, {FIELD(ImportOptions, by)},
    {FIELD(ImportOptions, step)}, {FIELD(ImportOptions, metric)}, {FIELD(ImportOptions, ignore)},
    {FIELD(ImportOptions, skip)}, {FIELD(ImportOptions, missing)}, {FIELD(ImportOptions, ok)},
    {FIELD(ImportOptions, unit)});

Importer *importer_new(RecordingHeader *header, const ImportOptions *options)
{
    Importer *importer = g_new(Importer, 1);
    Table *table = table_new();

    *importer =
        (Importer){.table = table,
                   .recording = table_take_recording(table, NULL, header),
                   .options = options,
                   .variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return importer;
}

void importer_free(Importer *importer)
{
    g_clear_pointer(&importer->table, table_free);
    g_hash_table_unref(importer->variants);
    g_hash_table_unref(importer->names);
    g_hash_table_unref(importer->spellings);
    g_free(importer);
}

static char *name_of(const Importer *importer, const cJSON *all_factors, const char *name)
{
    g_autofree char *of_file = variant_name(importer->file_factors, "");

    return !name ? variant_name(all_factors, importer->label)
                 : g_strconcat(name, *of_file ? ", " : "", of_file, NULL);
}

static TableVariant *add_variant(Importer *importer, const cJSON *factors, const char *name)
{
    VariantDescription *description = description_new();

    description->name = name_of(importer, factors, name);
    description->factors = json_copy(factors);
    description->point = uid_random();
    /* Nothing shows that two imports measured the same thing, so they are never pooled. */
    description->identity = g_strdup(description->point);
    if (!json_first(importer->file_factors))
        json_set_text(json_object_at(&description->choices), "file", importer->label);
    return table_take_variant(importer->table, importer->recording, description);
}

TableVariant *importer_variant(Importer *importer, const cJSON *factors, const char *name,
                               GError **err)
{
    g_autoptr(cJSON) all = factors ? json_copy(factors) : cJSON_CreateObject();

    JSON_EACH (factor, importer->file_factors) {
        if (json_get(all, factor->string)) {
            error_set(err, CKX_USAGE,
                      "\"%s\" is a factor both of its content and of its name; choose another "
                      "with --name",
                      factor->string);
            return NULL;
        }
        json_set_copy(all, factor->string, factor);
    }

    g_autoptr(cJSON) as_typed = json_copy(all);
    JSON_EACH (factor, as_typed) {
        g_autofree char *level = text_compose(factor->valuestring);
        json_set_text(all, factor->string, level);
    }

    /* A short name may come again in another of a run's files, from another package or module. */
    g_autofree char *levels = importer->by_name && name
                                  ? g_strjoin("\n", name, json_text_or(all, "package", ""),
                                              json_text_or(all, "test_path", ""), NULL)
                                  : json_print(all, JSON_SORTED);
    TableVariant *variant = g_hash_table_lookup(importer->variants, levels);
    if (variant)
        return variant;
    if (importer->table->variants->len == MOST_VARIANTS) {
        error_set(err, CKX_FAILED, "there are more than %d variants, which is the limit",
                  MOST_VARIANTS);
        return NULL;
    }
    variant = add_variant(importer, all, name);
    g_hash_table_insert(importer->variants, g_steal_pointer(&levels), variant);
    return variant;
}

bool importer_count_cells(Importer *importer, double cells, GError **err)
{
    return (importer->cells += cells) <= MOST_CELLS ||
           fail(err, "rows times columns come to more than %d, which is the limit", MOST_CELLS);
}

guint importer_add_row(Importer *importer, TableVariant *variant, RowStatus status,
                       const char *reason)
{
    const char *point = variant->rows->len ? variant_row(variant, 0)->point
                                           : table_intern(importer->table, variant_point(variant));

    importer->rows++;
    return variant_add_row(variant, (Row){.recording = importer->recording,
                                          .point = point,
                                          .reason = table_intern(importer->table, reason),
                                          .round = (int)variant->rows->len,
                                          .status = status,
                                          .step = NAN});
}

double importer_mean(const TableVariant *variant, const char *metric)
{
    double mean = 0, count = 0;

    for (guint i = 0; i < variant->rows->len; i++) {
        double value = columns_get(&variant->metrics, metric, i);
        if (isfinite(value))
            mean += (value - mean) / ++count;
    }
    return count ? mean : NAN;
}

void importer_note(Importer *importer, const char *kind, const char *remedy, const char *format,
                   ...)
{
    RecordingHeader *header = importer->recording->header;
    int alike = 0;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    LIST_EACH (const RecordingNote, note, header->notes) {
        if (text_equal(note->text, text))
            return;
        alike += text_equal(note->kind, kind);
    }
    if (alike < MOST_NOTES_OF_A_KIND)
        header_add_note(header, kind, text, remedy);
    else if (alike == MOST_NOTES_OF_A_KIND)
        header_add_note(header, kind, "There are more like that.", "");
}
