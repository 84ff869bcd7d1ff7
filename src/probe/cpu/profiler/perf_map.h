/* The names that a runtime gives its generated code, in /tmp/perf-PID.map. */
#pragma once

#include "probe/cpu/profiler/module.h"

/* Notes an address whose name will be wanted. */
void perf_map_want(Module *module, uint64_t address);
/* Names those addresses. Lines that are no entries are passed over. */
void perf_map_read(Module *module, FILE *map);
/* From the process's own file, unless that is older than the run, or another user's. */
void perf_map_load(Module *module, time_t run_began);
/* NULL if it has none. */
const char *perf_map_name(const Module *module, uint64_t address);
