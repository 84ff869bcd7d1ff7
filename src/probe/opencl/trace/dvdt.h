/* Writes a trace in dvdt-prof's form. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/*
 * Writes a JSON list of the finished calls among the eleven that dvdt-prof records. On failure
 * `out` may hold a part of it.
 */
bool trace_write_dvdt(const char *path, FILE *out, GError **err);
