/* A plan's key `report`, which words its reports: see docs/how-to/write-a-paper.md. */
#pragma once

#include "plan/types.h"

bool check_report_key(const Plan *plan, const cJSON *value, GError **err);
