/* The events of a traced run in time, in a size that does not depend on their number. */
#pragma once

#include "analysis/findings/findings.h"
#include "plan/probe.h"

/* The probe must have `each_event`. The caller sets the variant and the round. */
RunTimeline *timeline_of_trace(const Probe *probe, const char *dir);

/* The folder of an experiment's entry, or NULL. */
typedef char *EntryLocator(const char *cid, void *data);

/* Of each variant that the headline names, the traced run that is nearest the median. */
void add_timelines(Findings *findings, const Table *table, EntryLocator *locate, void *data);
