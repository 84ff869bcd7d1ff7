/* `ckx trace --calls`: each call as a line or a JSON object. */
#pragma once

#include "record/traced_runs.h"

/* Streams every call of the runs. JSON is a list, which is closed even on failure. */
bool opencl_list_calls(const TracedRuns *found, bool json, FILE *out, GError **err);
