/* The levels that files have by their names. */
#pragma once

#include "base/json.h"

/*
 * [{label, factors}], in the order of the paths. With a pattern such as {workload}_{backend}.csv
 * the factors are its fields; without one, several files are the levels of `file`.
 */
cJSON *file_factors(const char *const *paths, const char *pattern, GError **err);
