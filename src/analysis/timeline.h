/* The events of a traced run in time, in a size that does not depend on their number. */
#pragma once

#include "analysis/findings/findings.h"

/* The folder of an experiment's entry, or NULL. */
typedef char *EntryLocator(const char *cid, void *data);

/* Of each variant that the headline names, the traced run that is nearest the median. */
void add_timelines(Findings *findings, const Table *table, EntryLocator *locate, void *data);
