/* The rounds in which two variants both ran well, and differences of any figure over them. */
#pragma once

#include "analysis/findings/explanations.h"
#include "table/table.h"

enum { BASELINE, CANDIDATE, SIDES };

typedef struct {
    const TableVariant *variants[SIDES];
    GArray *rows[SIDES]; /* of guint */
    GArray *layouts;     /* as in Samples */
    guint count;
} SharedRounds;

SharedRounds shared_rounds_of(const TableVariant *baseline, const TableVariant *candidate);
void shared_rounds_clear(SharedRounds *rounds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SharedRounds, shared_rounds_clear)

/* A figure of each run: the baseline's rounds, and then the candidate's. Free it with g_free. */
typedef double RunValues;

static inline RunValues *run_values_new(const SharedRounds *rounds)
{
    return g_new0(double, (gsize)SIDES * rounds->count);
}

/* NaN for a run that lacks the metric. */
RunValues *run_values_of(const SharedRounds *rounds, const char *metric);
RunValues *run_values_less(const SharedRounds *rounds, const RunValues *from,
                           const RunValues *part);
RunValues *run_values_of_cpu_time(const SharedRounds *rounds);
/* It has no name. */
MeanDifference difference_of(const SharedRounds *rounds, const RunValues *values,
                             double confidence);
MeanDifference difference_of_metric(const SharedRounds *rounds, const char *metric,
                                    double confidence);
