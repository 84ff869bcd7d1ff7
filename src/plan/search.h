/* A plan with `search` or `confirm` is carried out in stages, each of which is an ordinary plan. */
#pragma once

#include "base/json.h"

/* The level of `flags` that adds none. */
#define BASELINE_LEVEL "baseline"

/* Removes what a plan asks about its variants, for a stage that has only some of them. */
void plan_forget_questions(cJSON *document);
