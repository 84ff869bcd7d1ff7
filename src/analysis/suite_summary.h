/* What a suite's comparisons come to for each candidate. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* Sets `case_factors` and `suites`, unless there is just one case. The comparisons come first. */
void add_suites(Findings *findings, const Table *table, const Question *question);
