/* The builds or variants among which a winner is chosen. */
#pragma once

#include "analysis/search.h"

/* In the order in which they were drawn, after the baseline of a search. */
GArray *stages_entrants(const GPtrArray *stages, const Question *question);
/* The indices of those in the running, best first, baselines apart. */
GArray *entrants_ranked(const GArray *entrants, const Question *question);
/* NaN if no run that counts has the metric. */
double variant_median(const TableVariant *variant, const char *metric);
