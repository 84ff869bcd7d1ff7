/* What the stages of a search came to, and the trade between two metrics: see docs/search.md. */
#pragma once

#include "analysis/question.h"
#include "record/stages.h"

/* A sample, or a variant of a sweep. */
typedef struct {
    const TableVariant *variant;
    const char *discarded; /* the kind of reason; NULL if it is in the running */
    const char *reason;
    double value; /* of the first metric; NaN if it has none */
    bool is_baseline;
} Entrant;

/* In the order in which they were drawn, after the baseline of a search. */
GArray *stages_entrants(const GPtrArray *stages, const Question *question);
/* The indices of those in the running, best first, baselines apart. */
GArray *entrants_ranked(const GArray *entrants, const Question *question);
/* NaN if no run that counts has the metric. */
double variant_median(const TableVariant *variant, const char *metric);

/* Adds `search` and `pareto`, where they apply, to findings that are otherwise whole. */
void add_search(cJSON *findings, const Table *table, const Question *question);
void add_pareto(cJSON *findings, const GArray *entrants, const Question *question,
                const char *against);
/* The metric to set against the first: as asked, or else a size if flags were searched. Or NULL. */
const char *pareto_metric(const GArray *entrants, const Question *question, bool searched);
