/* Sampling by the kernel's perf events. */
#pragma once

#include "probe/cpu/profiler/stacks.h"

typedef struct PerfEvents PerfEvents;

/* Of whatever the launcher starts from now on. NULL where they are refused. */
PerfEvents *perf_events_open(pid_t launcher);
void perf_events_close(PerfEvents *events);
/* Takes samples until there is something to read at `until`, and then the last ones. */
void perf_events_sample(PerfEvents *events, Stacks *stacks, Fd until);
