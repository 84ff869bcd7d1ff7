/* What the gated comparisons come to as a whole. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* For findings that have their comparisons, if a gate was asked for. */
void add_gate(Findings *findings, const Table *table, const Question *question);
