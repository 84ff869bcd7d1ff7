/* What a plan claims of its ratios: see docs/replay.md. */
#pragma once

#include "plan/plan.h"

/* Checks `claims`, and moves the short forms under `claim`, such as "ratio<0.05", into it. */
bool claims_read(Plan *plan, GError **err);
