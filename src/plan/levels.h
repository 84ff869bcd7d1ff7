/* Levels as people write them: lists, ranges and conditions. */
#pragma once

#include "plan/types.h"

extern const StructType factor_type;

/* Splits "a,b\,c,1..3" into a, "b,c", 1, 2 and 3. */
GStrv levels_split(const char *text, GError **err);
/* One level or a list of them, as text. */
GStrv levels_named(const cJSON *node);
/* Fails unless a condition such as {"cache": ["cold", "none"]} names factors and their levels. */
bool plan_check_condition(const Plan *plan, const cJSON *condition, const char *place,
                          GError **err);
/* Whether any level sets this flat key. */
bool plan_varies(const Plan *plan, const char *key);
