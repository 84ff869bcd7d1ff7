#pragma once

#include "record/traced_runs.h"

/* {variants: [...]}: sums by call and by kernel, and their means a run. See docs/tracing.md.
 */
cJSON *analyse_traces(const TracedRuns *found, GError **err);
