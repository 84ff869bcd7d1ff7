/* JSON printed straight to a file, for output that is too long to build in memory. */
#pragma once

#include "probe/opencl/trace/call.h"

#include <stdio.h>

/* `text` is valid UTF-8, as all text of a TraceCall is. */
void trace_json_string(FILE *out, const char *text);

/* Prints `, "name": value`. Pointers are strings, and a list of texts is an object. */
void trace_json_field(FILE *out, const TraceField *field);

/* False, with `err` set, if anything written to `out` so far has failed. */
bool trace_json_written(FILE *out, GError **err);
