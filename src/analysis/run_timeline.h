/* Which traced runs a report draws as timelines. */
#pragma once

#include "analysis/evidence.h"
#include "analysis/timeline.h"

/* Of the run that is nearest the median. NULL if there is no variant, or nothing to draw. */
RunTimeline *typical_timeline(const TableVariant *variant, const char *metric, EntryLocator *locate,
                              void *data);
/* Adds `timelines`: one traced run of each variant that the headline names. */
void add_timelines(cJSON *findings, const Table *table, EntryLocator *locate, void *data);
