/* `ckx trace`: each variant's sums by call and by kernel, and their means a run. */
#pragma once

#include "record/traced_runs.h"

bool opencl_summarise(const TracedRuns *found, cJSON *variants, GString *text, GError **err);
