/* Results from elsewhere come with no plan, so what to compare is read off the table. */
#pragma once

#include "analysis/analysis.h"

/* For imported results. The factor is one of `factors`, or NULL if none gives a comparison. */
const char *default_metric(const Table *table, const Question *question);
const char *default_factor(const Table *table, const Question *question, const cJSON *factors);
