/* The builds or variants among which a winner is chosen. */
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
} Candidate;

/* In the order in which they were drawn, after the baseline of a search. */
GArray *stages_candidates(const GPtrArray *stages, const Question *question);
/* The indices of those in the running, best first, baselines apart. */
GArray *candidates_ranked(const GArray *candidates, const Question *question);
