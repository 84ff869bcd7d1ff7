/* What the stages of a search came to, and the trade between two metrics: see docs/search.md. */
#pragma once

#include "analysis/question.h"
#include "table/stages.h"

/* A sample, or a variant of a sweep. */
typedef struct {
    const TableVariant *variant;
    const char *discarded; /* the kind of reason; NULL if it is in the running */
    const char *reason;
    double value; /* of the first metric; NaN if it has none */
    bool is_baseline;
} Entrant;

/* Adds `search` and `pareto`, where they apply, to findings that are otherwise whole. */
void add_search(cJSON *findings, const Table *table, const Question *question);
