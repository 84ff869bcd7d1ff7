/* Other tools' result files as one recording: see docs/importing.md. */
#pragma once

#include "record/experiment.h"

#define IMPORT_MAX_BYTES JSON_MAX_BYTES
#define IMPORT_MAX_VARIANTS 100000
/* Rows times columns, over all files. */
#define IMPORT_MAX_CELLS 100000000

/* Knows each file by its content. The options are those of `ckx import`. */
Table *import_read(const char *const *paths, const cJSON *options, GError **err);
