/* OpenCL traces: totals as tables, and each call as a line or a JSON object. */
#pragma once

#include <stdio.h>

#include "record/traced_runs.h"

void print_trace_totals(GString *out, const cJSON *findings, int width);
/* Streams every call of the runs. JSON is a list, which is closed even on failure. */
bool print_trace_calls(FILE *out, const TracedRuns *found, bool json, GError **err);
