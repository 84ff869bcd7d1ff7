/* A metric against a size: fitted lines, exponents and power laws. */
#pragma once

#include "report/composer.h"

/* What --fit and --scaling ask for: a table for each metric and factor. */
void compose_trends(Composer *c);
/* What a report fits unasked. */
void add_power_law_chart(Composer *c);
