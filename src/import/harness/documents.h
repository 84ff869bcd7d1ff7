/* JSON documents one after another, with a build tool's chatter around them. */
#pragma once

#include "import/harness/suite.h"

typedef struct {
    const char *marker; /* that each one has, and little else does; it spares parsing the rest */
    bool (*matches)(const cJSON *document);
    void (*read)(Suite *suite, const cJSON *document);
} DocumentKind;

bool documents_recognise(const DocumentKind *kind, const ImportInput *input);
/* Each counts as a process. One that has the marker but is broken is an error. */
bool documents_read(const DocumentKind *kind, Importer *importer, const ImportInput *input,
                    GError **err);
/* As one list, in which documents that are lists have their items. */
cJSON *documents_gather(const DocumentKind *kind, const ImportInput *input, GError **err);
