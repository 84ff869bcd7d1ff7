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

/* Reads the text by each format that it holds, and returns the first; NULL on failure. */
const Format *formats_read(Importer *importer, const char *text, size_t length, GError **err);

/*
 * Adds to cases that came from the same text or run, unless it only repeats them, as a harness's
 * table repeats its JSON. Fails if it has other figures under their names.
 */
bool formats_read_beside(Importer *importer, const Format *format, const ImportInput *input,
                         GError **err);

/* In the order to try them; the last has no name. */
const Format *formats_all(void);
bool looks_like_json(const char *text);
