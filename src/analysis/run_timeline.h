/* Going away: include analysis/timeline.h instead. */
#pragma once

#include "analysis/evidence.h"
#include "analysis/timeline.h"

static inline void add_timelines_json(cJSON *json, const Table *table, EntryLocator *locate,
                                      void *data)
{
    g_autoptr(Findings) findings = findings_read(json);

    add_timelines(findings, table, locate, data);
    rewrite_findings(json, findings);
}
#define add_timelines add_timelines_json
