#include "import/import.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/json_print.h"
#include "base/text.h"
#include "import/chrome/files.h"
#include "import/file_factors.h"
#include "import/formats.h"
#include "import/gzip.h"
#include "import/harness/chrome_trace.h"
#include "record/experiment.h"

static bool decode(char **text, size_t *length, const char *encoding, GError **err)
{
    if (gzip_recognise(*text) && !gzip_unpack(text, length, JSON_MAX_BYTES, err))
        return false;
    if (text_after(*text, "PK\x03\x04") || text_after(*text, "\xd0\xcf\x11\xe0"))
        return fail(err, "it is a workbook or an archive; save the sheet as CSV");
    if (text_decode(text, length, encoding, err))
        return true;
    if (*text)
        error_append(err, "; save the file as UTF-8, or name its encoding, as in --encoding=UTF-16 "
                          "or --encoding=WINDOWS-1252");
    return false;
}

/* Takes the digest. */
static void note_file(Importer *importer, const char *path, const char *format, char *digest)
{
    ImportedFile *file = list_add(&importer->recording->header->imported, imported_file_new());

    file->file = g_path_get_basename(path);
    file->format = g_strdup(format);
    file->sha256 = digest;
}

/* A trace may be larger than memory. */
static bool stream_trace(Importer *importer, const char *path, GError **err)
{
    if (!chrome_trace_read_file(importer, path, err))
        return fail_in(err, "%s: ", path);

    char *digest = hash_file(path, err);
    if (digest)
        note_file(importer, path, CHROME_TRACE_FORMAT, digest);
    return digest != NULL;
}

static bool read_file(Importer *importer, const char *path, GError **err)
{
    if (!importer->options->encoding && chrome_is_trace_file(path))
        return stream_trace(importer, path, err);

    size_t length;
    g_autofree char *text = fs_read(path, JSON_MAX_BYTES, &length, err);

    if (!text)
        return false;

    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
    const Format *format = decode(&text, &length, importer->options->encoding, err)
                               ? formats_read(importer, text, length, err)
                               : NULL;
    if (!format)
        return fail_in(err, "%s: ", path);
    note_file(importer, path, format->name, g_steal_pointer(&digest));
    return true;
}

static RecordingHeader *new_header(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    RecordingHeader *header = header_new();

    header->format = RECORD_FORMAT;
    header->id = recording_id_new();
    header->ckx_version = g_strdup(PACKAGE_VERSION);
    header->imported_at = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S%:z");
    header->plan = cJSON_CreateObject();
    return header;
}

/* Files of different kinds have different factors, but every variant needs a level of each. */
static void complete_factors(const Table *table)
{
    g_autoptr(GPtrArray) names = table_factor_names(table);

    LIST_EACH (TableVariant, variant, table->variants) {
        cJSON *factors = cJSON_CreateObject();
        LIST_EACH (const char, name, names)
            json_set_text(factors, name, json_text_or(variant->factors, name, ""));
        cJSON_Delete(variant->factors);
        variant->factors = factors;
    }
}

/* The recording has a machine if all its files name the same one. */
static Machine *common_machine(const Table *table)
{
    g_autoptr(cJSON) first = machine_json(table_variant(table, 0)->description->machine);

    LIST_EACH (const TableVariant, variant, table->variants) {
        g_autoptr(cJSON) machine = machine_json(variant->description->machine);
        if (!json_equal(first, machine))
            return NULL;
    }
    return first ? machine_read(first) : NULL;
}

Table *import_read(const char *const *paths, const ImportOptions *options, GError **err)
{
    g_autoptr(GPtrArray) files = named_files(paths, options->name, err);
    g_autoptr(Importer) importer = importer_new(new_header(), options);

    if (!files)
        return NULL;
    LIST_EACH (const NamedFile, file, files) {
        importer->label = file->label;
        importer->path = *paths;
        importer->file_factors = file->factors;
        if (!read_file(importer, *paths++, err))
            return NULL;
    }
    JSON_EACH (factor, importer->file_factors)
        list_add(&importer->recording->header->file_factors, g_strdup(factor->string));
    if (!table_check_gaps(importer->table, err))
        return NULL;
    complete_factors(importer->table);
    importer->recording->header->machine = common_machine(importer->table);
    importer->recording->outcome = recording_outcome_new();
    return g_steal_pointer(&importer->table);
}
