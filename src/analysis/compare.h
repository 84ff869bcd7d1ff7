/* Each candidate against its baseline, and what the gated comparisons come to as a whole. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* Sets `comparisons`, `missing` and `gate`. */
void add_comparisons(Findings *findings, const Table *table, const Question *question,
                     bool first_metric_only);
/* candidate / baseline. Where there is no ratio or no interval, *reason says why. */
Interval variants_ratio(const TableVariant *baseline, const TableVariant *candidate,
                        const char *metric, const Question *question, double confidence,
                        char **reason);
