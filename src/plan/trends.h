/* A plan's `fit` and `scaling`, which follow a metric along a factor whose levels are numbers. */
#pragma once

#include "base/json.h"

/* What one of the two keys asks for, as a list of objects: a bare factor becomes {against}. */
cJSON *trends_asked(const cJSON *options, const char *key);
/* The member of `factors` that is meant; as with --by, env. may be left out. NULL if none is. */
const cJSON *trend_factor(const cJSON *trend, const cJSON *factors);
/* `factors` is {factor: [{name}]}, as in a plan. */
bool trends_check(const cJSON *options, const cJSON *factors, GError **err);
