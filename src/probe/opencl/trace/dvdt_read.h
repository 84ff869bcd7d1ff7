/* Reads the calls in a dvdt-prof file, and holds only one of them in memory at a time. */
#pragma once

#include "probe/opencl/trace/call.h"

bool trace_dvdt_read(const char *path, TraceSink *sink, GError **err);
