/* The formats of other tools' results. One row serves for a file and for what a run prints. */
#pragma once

#include "import/importer.h"

typedef struct {
    const char *name;
    bool (*recognise)(const ImportInput *input);
    /* Gives rows, through importer_variant and importer_add_row. */
    bool (*read)(Importer *importer, const ImportInput *input, GError **err);
    /*
     * A copy of the part of a run's output that may be in this format, or NULL. It is asked of
     * every run, so it must be quick. Without it, the format is only for files.
     */
    char *(*find_in_output)(const char *output, size_t length);
} Format;

/* Reads the text by the first format that recognises it, and returns that; NULL on failure. */
const Format *formats_read(Importer *importer, const char *text, size_t length, GError **err);

/* In the order to try them; the last has no name. */
const Format *formats_all(void);
bool looks_like_json(const char *text);
