/* A few comparisons with their means, in brief, to go under a report's headline. */
#pragma once

#include "report/composer.h"

/* All along this one's metric and factor. Adds nothing, and returns false, if they are too many. */
bool add_digest(Composer *c, const Comparison *like);
/* A line for each compared metric after the first. */
void add_other_metrics(Composer *c);
