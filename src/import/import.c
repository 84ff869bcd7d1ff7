#include "import/import.h"

#include "import/importer.h"

#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"
#include "import/csv.h"
#include "import/file_factors.h"
#include "import/gbench.h"
#include "import/gbench_import.h"
#include "import/hyperfine.h"
#include "plan/variant.h"

#define MOST_NOTES_OF_A_KIND 5

static char *name_of(const Importer *importer, const cJSON *all_factors, const char *name)
{
    g_autofree char *of_file = variant_name(importer->file_factors, "");

    return !name ? variant_name(all_factors, importer->label)
                 : g_strconcat(name, *of_file ? ", " : "", of_file, NULL);
}

static TableVariant *add_variant(Importer *importer, const cJSON *factors, const char *name)
{
    g_autoptr(cJSON) description = cJSON_CreateObject();
    g_autofree char *point = uid_random(), *full_name = name_of(importer, factors, name);

    json_set_text(description, "name", full_name);
    json_set_copy(description, "factors", factors);
    json_set_text(description, "point", point);
    /* Nothing shows that two imports measured the same thing, so they are never pooled. */
    json_set_text(description, "identity", point);
    if (!json_first(importer->file_factors))
        json_set_text(json_object_in(description, "choices"), "file", importer->label);
    return table_add_variant(importer->table, importer->recording, description);
}

TableVariant *importer_variant(Importer *importer, const cJSON *factors, const char *name,
                               GError **err)
{
    g_autoptr(cJSON) all = json_copy(factors);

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

    g_autofree char *levels = json_print(all, JSON_SORTED);
    TableVariant *variant = g_hash_table_lookup(importer->variants, levels);
    if (variant)
        return variant;
    if (importer->table->variants->len == IMPORT_MAX_VARIANTS) {
        error_set(err, CKX_FAILED, "there are more than %d variants, which is the limit",
                  IMPORT_MAX_VARIANTS);
        return NULL;
    }
    variant = add_variant(importer, all, name);
    g_hash_table_insert(importer->variants, g_steal_pointer(&levels), variant);
    return variant;
}

bool importer_count_cells(Importer *importer, double cells, GError **err)
{
    return (importer->cells += cells) <= IMPORT_MAX_CELLS ||
           fail(err, "rows times columns come to more than %d, which is the limit",
                IMPORT_MAX_CELLS);
}

guint importer_add_row(Importer *importer, TableVariant *variant, RowStatus status,
                       const char *reason)
{
    const char *point = variant->rows->len
                            ? variant_row(variant, 0)->point
                            : table_intern(importer->table, json_text(variant->details, "point"));

    return variant_add_row(variant, (Row){.recording = importer->recording,
                                          .point = point,
                                          .reason = table_intern(importer->table, reason),
                                          .round = (int)variant->rows->len,
                                          .status = status,
                                          .step = NAN});
}

void importer_note(Importer *importer, const char *kind, const char *remedy, const char *format,
                   ...)
{
    cJSON *notes = json_list_in(importer->recording->header, "notes");
    int alike = 0;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    JSON_EACH (note, notes) {
        if (text_equal(json_text(note, "text"), text))
            return;
        alike += text_equal(json_text(note, "kind"), kind);
    }
    if (alike > MOST_NOTES_OF_A_KIND)
        return;

    cJSON *note = json_push_object(notes);
    json_set_text(note, "kind", kind);
    json_set_text(note, "text", alike < MOST_NOTES_OF_A_KIND ? text : "There are more like that.");
    json_set_text(note, "remedy", alike < MOST_NOTES_OF_A_KIND ? remedy : "");
}

/* UTF-8, UTF-16, or else the Western code page that older spreadsheets save in. */
static bool decode(const char **text, size_t *length, char **converted, GError **err)
{
    gsize written;

    if (text_after(*text, "\x1f\x8b"))
        return fail(err, "it is compressed; unpack it first");
    if (text_after(*text, "PK\x03\x04") || text_after(*text, "\xd0\xcf\x11\xe0"))
        return fail(err, "it is a workbook or an archive; save the sheet as CSV");
    if (!text_decode(text, length, converted, err))
        return false;
    if (memchr(*text, '\0', *length))
        return fail(err, "it is not text; ckx imports CSV, TSV, and the JSON of hyperfine and "
                         "Google Benchmark");
    if (*converted || g_utf8_validate_len(*text, *length, NULL))
        return true;
    *text = *converted =
        g_convert(*text, (gssize)*length, "UTF-8", "WINDOWS-1252", NULL, &written, NULL);
    *length = written;
    return *text || fail(err, "its encoding is unknown; save it as UTF-8");
}

/* A log's title can start with a bracket too. */
static bool looks_like_json(const char *text)
{
    const char *blanks = " \t\r\n";

    text += strspn(text, blanks);
    if (text_after(text, "```") && strchr(text, '\n'))
        text += strcspn(text, "\n") + 1;
    if (text_after(text, "//") || text_after(text, "/*"))
        return strchr(text, '{') != NULL;
    return *text == '{' || (*text == '[' && strchr("{[\"]", text[1 + strspn(text + 1, blanks)]));
}

/* Returns the name of the format. */
static const char *read_json(Importer *importer, const char *text, size_t length, GError **err)
{
    g_autoptr(cJSON) document = json_parse(text, length, "JSON", err);

    if (!document)
        return NULL;
    if (hyperfine_recognise(document))
        return hyperfine_import(importer, document, err) ? "hyperfine" : NULL;
    if (gbench_recognise(document))
        return gbench_import(importer, document, err) ? "Google Benchmark" : NULL;
    error_set(err, CKX_FAILED,
              "it is JSON, but has neither hyperfine's \"results\" nor Google Benchmark's "
              "\"context\" and \"benchmarks\"");
    return NULL;
}

static bool read_file(Importer *importer, GError **err)
{
    size_t length;
    g_autofree char *bytes = fs_read(importer->path, IMPORT_MAX_BYTES, &length, err);
    g_autofree char *converted = NULL;
    const char *text = bytes, *format = NULL;

    if (!bytes)
        return false;

    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, length);
    if (decode(&text, &length, &converted, err))
        format = looks_like_json(text)                     ? read_json(importer, text, length, err)
                 : csv_import(importer, text, length, err) ? "CSV"
                                                           : NULL;
    if (!format)
        return fail_in(err, "%s: ", importer->path);

    cJSON *file = json_push_object(json_list_in(importer->recording->header, "imported"));
    g_autofree char *name = g_path_get_basename(importer->path);
    json_set_text(file, "file", name);
    json_set_text(file, "format", format);
    json_set_text(file, "sha256", digest);
    return true;
}

static cJSON *new_header(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *id = recording_id_new(),
                    *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S%:z");
    cJSON *header = cJSON_CreateObject();

    json_set_number(header, "format", RECORD_FORMAT);
    json_set_text(header, "id", id);
    json_set_text(header, "ckx_version", PACKAGE_VERSION);
    json_set_text(header, "imported_at", date);
    json_list_in(header, "imported");
    json_object_in(header, "plan");
    return header;
}

/* Files of different kinds have different factors, but every variant needs a level of each. */
static void complete_factors(const Table *table)
{
    g_autoptr(cJSON) names = table_factors(table);

    for (guint i = 0; i < table->variants->len; i++) {
        TableVariant *variant = table->variants->pdata[i];
        cJSON *factors = cJSON_CreateObject();
        JSON_EACH (name, names)
            json_set_text(factors, name->valuestring,
                          json_text_or(variant->factors, name->valuestring, ""));
        cJSON_Delete(variant->factors);
        variant->factors = factors;
    }
}

/* The recording has a machine if all its files name the same one. */
static void adopt_machine(const Table *table, cJSON *header)
{
    const cJSON *first = json_get(((TableVariant *)table->variants->pdata[0])->details, "machine");

    for (guint i = 1; i < table->variants->len; i++) {
        if (!json_equal(first,
                        json_get(((TableVariant *)table->variants->pdata[i])->details, "machine")))
            return;
    }
    json_set_copy(header, "machine", first);
}

Table *import_read(const char *const *paths, const cJSON *options, GError **err)
{
    g_autoptr(cJSON) files = file_factors(paths, json_text(options, "name"), err);
    g_autoptr(GHashTable) variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) spellings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(Table) table = table_new();
    Importer importer = {.table = table,
                         .recording = table_add_recording(table, NULL, new_header()),
                         .options = options,
                         .variants = variants,
                         .spellings = spellings};

    if (!files)
        return NULL;
    JSON_EACH (file, files) {
        importer.path = *paths++;
        importer.label = json_text(file, "label");
        importer.file_factors = json_get(file, "factors");
        if (!read_file(&importer, err))
            return NULL;
    }
    JSON_EACH (factor, importer.file_factors)
        json_push_text(json_list_in(importer.recording->header, "file_factors"), factor->string);
    if (!table_check_gaps(table, err))
        return NULL;
    complete_factors(table);
    adopt_machine(table, importer.recording->header);
    importer.recording->outcome = cJSON_CreateObject();
    return g_steal_pointer(&table);
}
