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
    int rank; /* from 1, once they are ranked; 0 if it has none */
} Candidate;

/* To a list that frees with g_free. */
Candidate *candidates_add(GPtrArray *candidates, const TableVariant *variant, double value);
/* In the order in which they were drawn, after the baseline of a search. */
GPtrArray *stages_candidates(const GPtrArray *stages, const Question *question);
/* Ranks those in the running, baselines apart, and lists them best first. */
GPtrArray *candidates_rank(GPtrArray *candidates, const Question *question);
