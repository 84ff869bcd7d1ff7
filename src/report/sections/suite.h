/* A suite's cases: the few that changed, the geometric mean, and then the rest. */
#pragma once

#include "report/composer.h"

/* A report's first sentence; NULL unless suites were compared. */
const char *suite_headline(Composer *c);
/* What changed. */
void compose_suite_changes(Composer *c);
/* The other cases, in place of the tables of means and ratios. */
void compose_suite_cases(Composer *c);
