/* Where the time goes: a plan's side-by-side table, breakdowns, and timelines. */
#pragma once

#include "report/page/draft.h"

void add_side_by_side(Draft *draft);
void add_breakdown_charts(Draft *draft);
void add_timeline_charts(Draft *draft);
