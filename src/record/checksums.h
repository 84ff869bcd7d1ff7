/* The SHA-256 sums that a recording's outcome keeps of the recording's own files. */
#pragma once

#include "base/json.h"

#define CHECKSUMS_KEY "sha256"
/* Under this name stands the sum of the rest of the outcome itself. */
#define CHECKSUM_OF_OUTCOME "outcome"

/* {path from the entry's folder: sum} of its own files, traces and sources as they are now.
 */
cJSON *checksums_take(const char *recording_dir, const cJSON *outcome, GError **err);
