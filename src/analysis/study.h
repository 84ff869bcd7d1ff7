/* What a plan asks to be told beyond its verdicts: metrics side by side, and its own questions. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* Sets `description`, `side_by_side` and `answers` in findings that have their comparisons. */
void add_study(Findings *findings, const Table *table, const Question *question);
