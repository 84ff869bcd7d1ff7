/* Signs that a measurement should not be trusted, each with its remedy. */
#pragma once

#include "analysis/analysis.h"

/* The mean of the last quarter of these values over that of the first, if they drift; else NaN. */
double drift_of(Sample values);
cJSON *find_warnings(const Table *table, const Question *question);
