/* What a run reported of itself: its timer file and output. Then the plan's checks on all that. */
#pragma once

#include "run/workload.h"

/* Adds to the run. An error is the run's, and becomes its reason for failing. */
bool collect_results(const GPtrArray *extractors, const Workload *workload, Run *run, GError **err);
