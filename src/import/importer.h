/* What the reader of each kind of file is given. */
#pragma once

#include "import/import.h"

typedef struct {
    Table *table;
    Recording *recording;
    const cJSON *options;
    GHashTable *variants;  /* by their levels */
    GHashTable *spellings; /* the first of each column's level, by its case-folded form */
    double cells;          /* read so far, against the limit */
    /* Of the file being read: */
    const char *path, *label;
    const cJSON *file_factors;
} Importer;

/* The variant with these levels and the file's, added if it is new. `name` may be NULL. */
TableVariant *importer_variant(Importer *importer, const cJSON *factors, const char *name,
                               GError **err);
bool importer_count_cells(Importer *importer, double cells, GError **err);
/* Returns the row's index. */
guint importer_add_row(Importer *importer, TableVariant *variant, RowStatus status,
                       const char *reason);
/* Something left out or assumed. It is kept with the recording, and shown as a warning. */
void importer_note(Importer *importer, const char *kind, const char *remedy, const char *format,
                   ...) G_GNUC_PRINTF(4, 5);
