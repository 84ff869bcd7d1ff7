/* A plan's `gate`: a percentage for every compared metric, METRIC=PERCENT, or a list of those. */
#pragma once

#include "plan/types.h"

extern const StructType gate_type;

/* A list of Gate, up to the first that check_gates would refuse. */
GPtrArray *gates_read(const cJSON *given);
bool check_gates(const Plan *plan, const cJSON *given, GError **err);
