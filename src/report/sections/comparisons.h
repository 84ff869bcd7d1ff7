/* The verdicts on one metric: a sentence for one comparison, a table for several. */
#pragma once

#include "report/composer.h"

void compose_comparisons(Composer *c, const char *metric);
/* Why some have no ratio, and how far the others reach. */
void add_comparison_notes(Composer *c, const GPtrArray *comparisons);
