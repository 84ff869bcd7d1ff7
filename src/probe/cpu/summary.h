/* What `ckx trace` prints of profiles: each variant's slowest functions. */
#pragma once

#include "plan/probe.h"

bool cpu_summarise(const TracedRuns *found, cJSON *variants, GString *text, GError **err);
