/* The verdicts on one metric: a sentence for one comparison, a table for several. */
#pragma once

#include "report/composer.h"

void compose_comparisons(Composer *c, const char *metric);
