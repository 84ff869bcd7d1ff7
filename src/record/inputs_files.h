/*
 * A header is written before any run, so it cannot name the files that the runs turn out to read.
 * Each inputs-N.json beside it adds some to the header's `bundle`, under the same key.
 */
#pragma once

#include "base/json.h"

bool is_inputs_file(const char *name);
/* Their paths. */
GPtrArray *inputs_files(const char *recording_dir);
/* A name that none of them has yet. */
char *inputs_file_next(const char *recording_dir);
/* Adds what they hold to a stored bundle. */
bool inputs_files_merge(const char *recording_dir, cJSON *bundle, GError **err);
