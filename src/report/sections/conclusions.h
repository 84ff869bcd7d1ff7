/* What became of the original's findings in a replay. */
#pragma once

#include "report/composer.h"

/* "Of 3 findings, 2 held and 1 was reversed." */
const char *conclusions_summary(Composer *c);
/* For a report. `finding` is what the replay's own runs show, for when nothing was repeated. */
const char *replay_headline(Composer *c, const char *finding);
/* The figures of the finding that the headline writes out. */
void add_then_and_now(Composer *c);
/* A row for each. */
void add_conclusion_table(Composer *c);
