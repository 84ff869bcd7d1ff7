/* Each candidate against its baseline: a chart and a table for each factor that is compared. */
#pragma once

#include "report/page/draft.h"

void add_ratios(Draft *draft, const char *metric);
