/* Each variant's own figures: bars with their samples, and tables. */
#pragma once

#include "report/page/draft.h"

void add_means(Draft *draft, const char *metric);
Chart *add_means_chart(Draft *draft, const char *metric, const GPtrArray *only_group);
const char *means_caption(Draft *draft, ChartKind kind);
void add_other_metrics(Draft *draft);
