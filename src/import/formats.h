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

/*
 * A run's output as a timer file: CASE.METRIC, with each case a part and their sum the
 * execution_time. Repetitions inside the process are averaged, since they are not independent.
 * Fails if a case did. *timer is NULL if the output is in no format.
 */
bool formats_read_output(const char *output, size_t length, cJSON **timer, GError **err);
