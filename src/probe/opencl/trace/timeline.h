/* Writes a trace as Chrome's trace events, which Perfetto opens. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/*
 * Each host thread and each command queue is a track, and time starts at the first call. On
 * failure `out` may hold a part of the timeline.
 */
bool trace_write_timeline(const char *path, FILE *out, GError **err);
