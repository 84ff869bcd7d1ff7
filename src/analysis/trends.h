/* Metrics against numeric factors: fitted lines, exponents between neighbours, and power laws. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* Adds `fits` and `exponents`, and a warning for each slope that is outside its bounds. */
void add_trends(Findings *findings, const Table *table, const Question *question);
/* Sets `scaling`, along the first of the naming factors whose levels are sizes. */
void add_power_laws(Findings *findings, const Table *table, const Question *question);
/* Fails if the options ask for a trend along something that is not a numeric factor. */
bool trends_check_table(const cJSON *options, const Table *table, GError **err);
