/* Laying flags over a saved plan. */
#pragma once

#include "plan/plan.h"

/* Removes a fixed value, which varying that setting replaces. */
void plan_unfix(cJSON *document, const char *key);
/* Lays one plan over another, as flags over a saved plan. Both must have been nested. */
bool plan_override(cJSON *document, cJSON *overrides, GError **err);
