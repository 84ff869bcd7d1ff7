/* What a report shows beyond the findings of an analysis: see docs/reference/reports.md. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* Up to this many variants, or comparisons, are all drawn; of more, the best few. */
#define MOST_DRAWN 40
#define BEST_DRAWN 15
#define MOST_METRICS_DRAWN 6
#define MOST_SAMPLES 100

/* Sets the members that are for a report, but for the timelines and the selection. */
void add_evidence(Findings *findings, const Table *table, const Question *question);
