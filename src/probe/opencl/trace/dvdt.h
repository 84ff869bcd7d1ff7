/* Writes a trace in dvdt-prof's form. */
#pragma once

#include "probe/opencl/trace/trace.h"

#include <stdio.h>

/*
 * Writes a JSON list of the finished calls among the eleven that dvdt-prof records. On failure
 * `out` may hold a part of it. `summary` may be null.
 */
bool trace_write_dvdt(const char *path, FILE *out, TraceSummary *summary, GError **err);
