/* A plan's `gate`: a percentage for every compared metric, METRIC=PERCENT, or a list of those. */
#pragma once

#include "base/json.h"

/* The key, among the gates, of the one that covers every compared metric. */
#define GATE_FOR_ALL ""

/* {metric: percent}; empty if none is given. */
cJSON *gates_parse(const cJSON *given, GError **err);
