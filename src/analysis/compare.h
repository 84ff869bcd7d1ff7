/* Each candidate against its baseline. */
#pragma once

#include "analysis/analysis.h"

/* The parts that make up the findings. */
void add_comparisons(cJSON *findings, const Table *table, const Question *question,
                     bool first_metric_only);
/* candidate / baseline. Where there is no ratio or no interval, *reason says why. */
Interval variants_ratio(const TableVariant *baseline, const TableVariant *candidate,
                        const char *metric, const Question *question, double confidence,
                        char **reason);
bool variants_share_rounds(const TableVariant *a, const TableVariant *b);
