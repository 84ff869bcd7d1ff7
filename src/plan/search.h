/* A plan with `search` or `confirm` is carried out in stages, each of which is an ordinary plan. */
#pragma once

#include "plan/plan.h"

/* The level of `flags` that adds none. */
#define BASELINE_LEVEL "baseline"

bool plan_is_staged(const cJSON *document);

/* The plan of a stage, with a seed of its own, so that no two stages share their rounds. */
cJSON *stage_plan(const cJSON *document, int number);
/* Removes what a plan asks about its variants, for a stage that has only some of them. */
void plan_forget_questions(cJSON *document);
/* Makes `flags` the one factor. Each candidate is {flags: [...]}, and the first is the baseline. */
void stage_plan_vary(cJSON *stage, const cJSON *candidates);
/* The flags as one piece of text, or BASELINE_LEVEL if there are none. */
char *candidate_name(const cJSON *flags);
