/* Whether the ratios that a plan claims are borne out. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* One result for each pair of variants that a claim covers. */
void add_claims(Findings *findings, const Table *table, const Question *question);
