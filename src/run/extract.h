/* --extract: metrics from what a run printed. */
#pragma once

#include "run/workload.h"

/* Only the end of a longer output is searched. */
#define MAX_OUTPUT_BYTES ((size_t)64 << 20)

typedef struct Extractor Extractor;

/* One for each member of the plan's `extract`. */
GPtrArray *extractors_new(const Plan *plan);
/* Adds the metric, its unit and its series to the run. An error is the run's. */
bool extractor_run(Extractor *extractor, const Workload *workload, Run *run, GError **err);
