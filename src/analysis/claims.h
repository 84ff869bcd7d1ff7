/* Whether the ratios that a plan claims are borne out. */
#pragma once

#include "analysis/analysis.h"

/* Adds `claims`, if the plan has any: one for each pair of variants that a claim covers. */
void add_claims(cJSON *findings, const Table *table, const Question *question);
/* The first of the findings' claims with this outcome, or NULL. */
const cJSON *claim_with_outcome(const cJSON *findings, const char *outcome);
