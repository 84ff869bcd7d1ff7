/* How a time grows with a size: the power law through the means. */
#pragma once

#include "analysis/evidence.h"

/* The parts of the evidence. */
void add_scaling(cJSON *findings, const Table *table, const Question *question);
