/* Turns one of dvdt-prof's JSON objects into a call. */
#pragma once

#include "probe/opencl/trace/sink.h"

/* Every number in `json` is in quotes. Fills all of the sink's call but its name, and returns that.
 */
char *dvdt_parse_call(const char *json, size_t length, TraceSink *sink, GError **err);
