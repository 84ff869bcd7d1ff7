/* What a table holds of a variant: its figures, alone or paired, its status and its plan. */
#pragma once

#include "plan/plan.h"
#include "stats/interval.h"
#include "table/table.h"

static inline Sample sample_of(const GArray *values)
{
    return (Sample){(const double *)(void *)values->data, values->len};
}

static inline const int *layouts_of(const GArray *layouts)
{
    return (const int *)(void *)layouts->data;
}

/* The values of a column in the rows that count. */
GArray *counted_values(const TableVariant *variant, const Columns *columns, const char *name);
/* The layout of each of the metric's, for stats/blocks.h; NULL unless all have one. */
GArray *counted_layouts(const TableVariant *variant, const char *metric);
/* Both are NaN if no row that counts has the metric. */
double variant_mean(const TableVariant *variant, const char *metric);
double variant_median(const TableVariant *variant, const char *metric);
/* User and system time together; NaN if the row lacks either. */
double row_cpu_seconds(const TableVariant *variant, guint row);
/* The gravest status of any run. A failed warm-up is a failure too. */
RowStatus variant_status(const TableVariant *variant, const char **reason);
/* Whether some recording made runs of both, in rounds. */
bool variants_share_rounds(const TableVariant *a, const TableVariant *b);

typedef struct {
    GArray *baseline, *candidate;
    bool paired;
    GArray *layouts; /* of each pair; NULL unless all have one */
    GArray *duets;   /* whether each pair was a duet; NULL unless their recording has duets */
} Samples;

/* Rounds in which both ran are used alone if there are any: they cancel the machine's moods. */
Samples take_samples(const TableVariant *a, const TableVariant *b, const char *metric);
/* Where those are paired: moves the two indexes on to the rows of a pair, unless they are at one.
 */
bool next_pair(const TableVariant *a, const TableVariant *b, const char *metric, guint *i,
               guint *j);
void samples_clear(Samples *samples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, samples_clear)

/* A recording's plan, which is read once and then kept in `read`, a table from plan_cache_new. */
const Plan *plan_of_recording(GHashTable *read, const Recording *recording);
GHashTable *plan_cache_new(void);
