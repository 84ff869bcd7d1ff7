/* How large a plan may be: see docs/reference/limits.md. */
#pragma once

#include "plan/types.h"

#define PLAN_MAX_BYTES (16 << 20)
#define PLAN_MAX_KEYS 10000
#define PLAN_MAX_LEVELS 100000
#define PLAN_MAX_FACTORS 1000
/* Every variant holds its own copy of its settings. */
#define PLAN_MAX_EXPANDED_BYTES (256 << 20)

/* Before the document is read, since reading it costs more than linear time. */
bool plan_check_size(const cJSON *document, GError **err);
/* Of the factors read so far. Ranges make many levels of little text. */
bool plan_check_levels(const Plan *plan, GError **err);
bool plan_check_expansion(const Plan *plan, double variants, GError **err);
