/* From a plan's JSON to a Plan. */
#pragma once

#include "plan/keys.h"
#include "plan/settings.h"

/* For a plan that is to run: checks all of it. origin names the plan in messages. */
Plan *plan_parse(const cJSON *document, const char *origin, GError **err);
/*
 * For a stored plan, or a command's options: never fails. Unknown keys and values of the wrong
 * type are passed over, and `vary` is not read. NULL gives the defaults.
 */
Plan *plan_read(const cJSON *document);
/* Of the keys that say how to analyse, refuses the values that plan_read would pass over. */
bool plan_check_analysis(const cJSON *document, GError **err);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Once it is calibrated, so that the record keeps it. */
void plan_set_repeat(Plan *plan, int repeat);
/* Whether a parsed plan compares, checks or asks about this metric by name. */
bool plan_names_metric(const Plan *plan, const char *metric);

/* Fails if a dotted key gives another value than its nested form, `earlier`, which may be NULL. */
bool check_said_once(const cJSON *earlier, const cJSON *member, GError **err);
/* People write "env.X": 1 in a plan as they do on the command line; this moves it into "env". */
bool plan_nest_dotted_keys(cJSON *document, const char *origin, GError **err);
