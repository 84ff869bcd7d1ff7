/* What a plan asks to be told beyond its verdicts: metrics side by side, and its own questions. */
#pragma once

#include "analysis/question.h"

/* Adds `description`, `side_by_side` and `answers` to findings that have their comparisons. */
void add_study(cJSON *findings, const Table *table, const Question *question);
