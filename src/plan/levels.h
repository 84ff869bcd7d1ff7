/* A plan's factors: lists, ranges and named levels, all brought to {name, set}. */
#pragma once

#include "plan/plan.h"

/* One command is a setting; several are the levels of the factor `cmd`. */
bool levels_read_commands(Plan *plan, GError **err);
bool levels_read_factors(Plan *plan, GError **err);

/* Splits "a,b\,c,1..3" into a, "b,c", 1, 2 and 3. */
GStrv levels_split(const char *text, GError **err);
/* One level or a list of them, as text. */
GStrv levels_named(const cJSON *node);
const cJSON *levels_find(const cJSON *levels, const char *name);
