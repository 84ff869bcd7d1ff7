/* An entry's history: see docs/how-to/follow-a-project.md. */
#pragma once

#include "analysis/findings/history.h"
#include "store/entry.h"

/* Runs nothing. Steps have the marks that earlier confirmations left. */
History *history_of(Entry *experiment, const cJSON *options, GError **err);
/* Gives the steps what came of confirming them, and moves those that are now shown to `steps`. */
void history_mark(History *history, const GPtrArray *confirmations);
