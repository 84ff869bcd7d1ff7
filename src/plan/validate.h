/* The parts of a plan that are kept as they were written, checked before anything runs. */
#pragma once

#include "plan/plan.h"

/* Its conditions, checks, trends, extractors, questions and instruments. Needs its factors. */
bool plan_validate(const Plan *plan, GError **err);
/* Fails unless a condition such as {"cache": ["cold", "none"]} names factors and their levels. */
bool plan_check_condition(const Plan *plan, const cJSON *condition, const char *place,
                          GError **err);
