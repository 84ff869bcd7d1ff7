/* One run's OpenCL calls in time, in a size that does not depend on their number. */
#pragma once

#include "analysis/evidence.h"

/* Adds `timelines`: one traced run of each variant that the headline names. */
void add_timelines(cJSON *findings, const Table *table, EntryLocator *locate, void *data);
