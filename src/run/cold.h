/* --cold: dropping files from the page cache, which needs no root. Linux only. */
#pragma once

#include "run/workload.h"

/* Why the run would not be cold, or NULL if it will be, or need not be. */
char *cold_drop(const Workload *workload, int seed);
