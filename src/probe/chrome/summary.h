/* The totals that `ckx trace` shows of Chrome traces. */
#pragma once

#include "record/traced_runs.h"

bool chrome_summarise(const TracedRuns *found, cJSON *variants, GString *text, GError **err);
