/* The levels that files have by their names. */
#pragma once

#include "base/json.h"

typedef struct {
    char *label;
    cJSON *factors;
} NamedFile;

/*
 * In the order of the paths. With a pattern such as {workload}_{backend}.csv the factors are its
 * fields; without one, several files are the levels of `file`.
 */
GPtrArray *named_files(const char *const *paths, const char *pattern, GError **err);
