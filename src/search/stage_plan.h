/* Writes the plan of a stage, which is an ordinary plan that its recording keeps. */
#pragma once

#include "search/proposal.h"

/* Makes `flags` the one factor, with a level for each of the proposal's candidates. */
cJSON *plan_for_candidates(const History *history, const Proposal *proposal);
cJSON *plan_for_sweep(const History *history);
/* Of a sweep: `pairs` has TableVariants, each baseline along the factor followed by its best. */
cJSON *plan_for_confirmation(const History *history, const char *factor, const GPtrArray *pairs);
/* With nothing to confirm, one run of one variant closes the record. */
cJSON *plan_for_one_run(const History *history, const TableVariant *variant);
/* A copy of the whole plan with a seed, so that a resumed search draws the same samples. */
cJSON *plan_with_seed(const Plan *plan);
