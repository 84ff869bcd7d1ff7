/* Other tools' result files as one recording: see docs/reference/import-formats.md. */
#pragma once

#include "import/importer.h"

/* Knows each file by its content. */
Table *import_read(const char *const *paths, const ImportOptions *options, GError **err);
