/* The files that a pattern such as --cold's or --keep's matches, around one run. */
#pragma once

#include "run/workload.h"

/* Regular files, by absolute path, each once. A folder stands for all that it holds. */
GPtrArray *matching_files(const Workload *workload, const char *const *patterns, const char *from,
                          int seed, bool follow_links);
