/* How a search chose its winner, and the Pareto front. */
#pragma once

#include "report/page/draft.h"

/* For a search, this replaces the headline. */
void add_search_finding(Draft *draft);
void add_search_sections(Draft *draft);
