/* --keep: finding the files that one run wrote, and putting them with its trace. */
#pragma once

#include "run/workload.h"

typedef struct Keeping Keeping;

/* Before the run. It notes what is there already, so that none of that passes for the run's. */
Keeping *keeping_begin(const Workload *workload, int seed);
void keeping_free(Keeping *keeping);
/* After it. What is left out is warned of, once for each reason. */
bool keeping_collect(const Keeping *keeping, const char *trace_dir, GError **err);
