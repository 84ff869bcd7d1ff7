/* An entry's history: see docs/how-to/follow-a-project.md. */
#pragma once

#include "analysis/findings/findings.h"
#include "store/entry.h"
#include "table/table.h"

/* Runs nothing. Steps have the marks that earlier confirmations left. */
History *history_of(Entry *experiment, const cJSON *options, GError **err);
/* For a report of one whole entry, if that is many nights' recordings or a log with steps in it. */
void add_history(Findings *findings, const Table *table, const Store *store, const cJSON *options);
/* Gives the steps what came of confirming them, and moves those that are now shown to `steps`. */
void history_mark(History *history, const GPtrArray *confirmations);
