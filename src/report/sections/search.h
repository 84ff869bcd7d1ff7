/* How a search chose its winner, what the confirmation says, and the Pareto front. */
#pragma once

#include "report/composer.h"

void compose_search(Composer *c);
/* The one sentence that may speak of a gain. */
const char *search_outcome(Composer *c);
void compose_search_outcome(Composer *c);
/* Whether the variants are those of a search's confirmation. */
bool search_was_confirmed(const Composer *c);
/* Whether the outcome's sentence gives the one comparison of this metric. */
bool search_outcome_covers(const Composer *c, const char *metric);
/* Where there was no search, whose section has its own. */
void compose_pareto(Composer *c);
