/* A plan's JSON from a command line: its flags alone, or laid over a saved plan. */
#pragma once

#include "plan/plan.h"

/* The plan keys among a command's options, and the program, which may be NULL. */
cJSON *plan_from_options(const cJSON *options, const char *program);
/* Adds words, which may be NULL, to the plan's command, or as the command if it has none. */
void plan_add_words(cJSON *document, const char *words);
/* Removes a fixed value, which varying that setting replaces. */
void plan_unfix(cJSON *document, const char *key);
/* Lays one plan over another, as flags over a saved plan. Both must have been nested. */
bool plan_override(cJSON *document, cJSON *overrides, GError **err);
