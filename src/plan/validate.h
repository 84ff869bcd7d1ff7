/* The checks in the table of plan keys. Each is given the plan, and its key's value as written. */
#pragma once

#include "plan/types.h"

typedef bool KeyCheck(const Plan *plan, const cJSON *value, GError **err);

KeyCheck check_conditions, check_checks, check_claims, check_questions, check_side_by_side;
KeyCheck check_extractors, check_trace, check_governor, check_leftovers, check_interval;
KeyCheck check_is_searching, check_search, check_confirm;
