/* Metrics against numeric factors: fitted lines, and scaling exponents between neighbours. */
#pragma once

#include "analysis/question.h"

/* Adds `fits` and `exponents`, and a warning for each slope that is outside its bounds. */
void add_trends(cJSON *findings, const Table *table, const Question *question);
/* Fails if the options ask for a trend along something that is not a numeric factor. */
bool trends_check_table(const cJSON *options, const Table *table, GError **err);
