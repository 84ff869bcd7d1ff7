/* Where the time goes: the parts of a run, and timelines. */
#pragma once

#include "report/composer.h"

/* Of a lone variant, in a terminal. */
void add_slowest_parts(Composer *c, const VariantSummary *variant);
void compose_breakdowns(Composer *c);
void compose_timelines(Composer *c);
