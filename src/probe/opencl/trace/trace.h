/* Reads a trace of OpenCL calls as a stream: the tracer's directory, or dvdt-prof's JSON. */
#pragma once

#include "probe/opencl/trace/call.h"

/*
 * Visits each call in start order (dvdt-prof's in the order of its file). `path` is a trace
 * directory, one of its files, or a dvdt-prof file. Adds to `summary`, which may be null.
 */
bool trace_read(const char *path, TraceVisitor visit, void *data, TraceSummary *summary,
                GError **err);
