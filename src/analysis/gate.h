/* What the gated comparisons come to as a whole. */
#pragma once

#include "analysis/question.h"

/* Adds `gate` to findings that have their comparisons, if a gate was asked for. */
void add_gate(cJSON *findings, const Table *table, const Question *question);
