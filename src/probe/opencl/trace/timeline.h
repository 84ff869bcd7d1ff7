/* Writes a trace as Chrome's trace events, which Perfetto opens. */
#pragma once

#include "probe/opencl/trace/trace.h"

#include <stdio.h>

#define TIMELINE_FIRST_LINE                                                                        \
    "{\"otherData\": {\"generator\": \"ckx\"}, \"displayTimeUnit\": \"ns\", \"traceEvents\": ["

/*
 * Each host thread and each command queue is a track, and time starts at the first call. On
 * failure `out` may hold a part of the timeline. `summary` may be null.
 */
bool trace_write_timeline(const char *path, FILE *out, TraceSummary *summary, GError **err);
