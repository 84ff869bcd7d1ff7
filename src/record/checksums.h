/* The SHA-256 sums that a recording's outcome keeps of the recording's own files. */
#pragma once

#include "table/header.h"

#define CHECKSUMS_KEY "sha256"
/* Under this name stands the sum of the rest of the outcome itself. */
#define CHECKSUM_OF_OUTCOME "outcome"

/* {path from the entry's folder: sum} of its own files, traces and sources as they are now. */
cJSON *checksums_take(const char *recording_dir, const cJSON *outcome, GError **err);
/* Of an outcome as it is stored, but for its sums. NULL gives NULL. */
char *checksum_of_outcome(const cJSON *outcome);
/* Writes the outcome with the sums, which marks the recording as finished. */
bool recording_write_outcome(const char *dir, const RecordingOutcome *outcome, GError **err);
