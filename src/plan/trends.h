/* A plan's `fit` and `scaling`, which follow a metric along a factor whose levels are numbers. */
#pragma once

#include "plan/types.h"

extern const StructType plan_trend_type;

/* A list of PlanTrend. A bare factor is a trend against it. */
GPtrArray *trends_read(const cJSON *given);
/* For the table of keys. */
bool check_trend(const Plan *plan, const void *trend, const char *place, GError **err);
bool check_trends(const Plan *plan, const cJSON *given, GError **err);
/* Of a list of Factor, the one that is meant, or NULL. As with --by, env. may be left out. */
const Factor *trend_find_factor(const PlanTrend *trend, const GPtrArray *factors);
/* Whether the plan's trends can be followed along these factors, such as those of a table. */
bool trends_fit_factors(const Plan *plan, const GPtrArray *factors, GError **err);
