/* Each variant on its own, and its rank. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

#define MEAN_CONFIDENCE 0.95

/* In the order of --sort. */
void add_variants(Findings *findings, const Table *table, const Question *question);
