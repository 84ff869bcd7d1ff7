/* What the reader of a format is given, and where it puts its rows. */
#pragma once

#include "base/fields.h"
#include "table/table.h"

/* The flags of `ckx import` that say how to read the files. A list that was not given is NULL. */
typedef struct {
    char *name; /* a pattern for the files' names */
    char *encoding, *delimiter, *decimal;
    int header; /* a line's number, or 0 */
    GStrv columns, by, step, metric, ignore, skip, missing, ok;
    cJSON *unit; /* {column: unit} */
} ImportOptions;
DECLARE_STRUCT(ImportOptions, import_options)

typedef struct {
    const char *text; /* UTF-8, with a NUL after it */
    size_t length;
    bool starts_like_json;
    const cJSON *json; /* the text parsed; NULL if it is not JSON */
} ImportInput;

typedef struct {
    Table *table;
    Recording *recording;
    const ImportOptions *options;
    GHashTable *variants;  /* by their levels */
    GHashTable *names;     /* a harness's case and file -> the first variant so named */
    bool by_name;          /* or by their names, as the cases in a run's output are */
    GHashTable *spellings; /* the first of each column's level, by its case-folded form */
    size_t rows;
    double cells; /* read so far, against the limit */
    /* Of the file being read: */
    const char *label;
    const char *path; /* NULL for a run's output */
    const cJSON *file_factors;
} Importer;

/* Starts a table with one recording, which takes the header. */
Importer *importer_new(RecordingHeader *header, const ImportOptions *options);
void importer_free(Importer *importer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Importer, importer_free)

/*
 * The variant with these levels and the file's, added if it is new. NULL `factors` are none, and
 * `name` may be NULL too.
 */
TableVariant *importer_variant(Importer *importer, const cJSON *factors, const char *name,
                               GError **err);
/* Fails past the limit on rows times columns. */
bool importer_count_cells(Importer *importer, double cells, GError **err);
/* Returns the row's index, for columns_set on the variant's metrics. Times are in seconds. */
guint importer_add_row(Importer *importer, TableVariant *variant, RowStatus status,
                       const char *reason);
/* Of the rows that have a value; NaN if none has. */
double importer_mean(const TableVariant *variant, const char *metric);
/* Something left out or assumed. It is kept with the recording, and shown as a warning. */
void importer_note(Importer *importer, const char *kind, const char *remedy, const char *format,
                   ...) G_GNUC_PRINTF(4, 5);
