/* A file that an option names for writing. */
#pragma once

#include "base/error.h"

/* Whether this content is what the same option would have written. */
typedef bool OutputTest(const char *path);

/* Fails unless the name is free, or a plain file that `is_ours` (may be NULL) or to `overwrite`. */
bool output_check(const char *path, OutputTest *is_ours, bool overwrite, GError **err);
