/* The variants that no other beats on both of two metrics. */
#pragma once

#include "analysis/search.h"

void add_pareto(cJSON *findings, const GArray *entrants, const Question *question,
                const char *against);
/* The metric to set against the first: as asked, or else a size if flags were searched. Or NULL. */
const char *pareto_metric(const GArray *entrants, const Question *question, bool searched);
