/* The verdicts on one metric: a sentence for one comparison, a table for several. */
#pragma once

#include "report/terminal.h"

void print_comparisons(const Page *page, const char *metric);
