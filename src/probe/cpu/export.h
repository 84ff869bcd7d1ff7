/* Profiles for other tools. Both give the mean of each variant's runs, in microseconds. */
#pragma once

#include "plan/probe.h"

/* With several variants, each one's name is the outermost frame of its stacks. */
bool cpu_write_folded(const TracedRuns *found, FILE *out, GError **err);
bool cpu_write_speedscope(const TracedRuns *found, FILE *out, GError **err);
