/* The checks in the table of plan keys. */
#pragma once

#include "plan/types.h"

/* Is given its key's value as it is written. */
typedef bool KeyCheck(const Plan *plan, const cJSON *value, GError **err);
/* Is given a struct of its key's list, and what to call it. */
typedef bool ItemCheck(const Plan *plan, const void *item, const char *place, GError **err);

KeyCheck check_conditions, check_side_by_side, check_extractors, check_trace, check_governor;
KeyCheck check_leftovers, check_interval, check_is_searching, check_search, check_confirm;
ItemCheck check_check, check_claim, check_question;
