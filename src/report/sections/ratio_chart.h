/* Each candidate's ratio to its baseline, as a dot with its interval. */
#pragma once

#include "report/composer.h"

/* "95%", or "adjusted" if the comparisons' intervals have different levels. */
const char *confidence_of(Composer *c, const GPtrArray *comparisons);
/* They are of one metric, along one factor, and may be put in another order. */
void add_ratio_chart(Composer *c, GPtrArray *comparisons);
