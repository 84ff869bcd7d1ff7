/* How a search chose its winner, the Pareto front, and what the confirmation says. */
#pragma once

#include "report/terminal.h"

/* How a search chose its winner. False if it has no confirmation whose tables could follow. */
bool print_search(const Page *page);
/* What the confirmation says; or, where there was no search, any Pareto front. */
void print_search_outcome(const Page *page);
/* Whether that sentence gives the one comparison of this metric. */
bool search_outcome_covers(const Page *page, const char *metric);
