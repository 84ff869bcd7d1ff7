/*
 * From a table to findings, as the JSON that --out=json prints and that every renderer reads:
 * see docs/scripting.md.
 */
#pragma once

#include "analysis/question.h"
#include "stats/interval.h"

cJSON *analyse(const Table *table, const Question *question);

/* Whether more rounds would change no gate or claim or, without a gate, the first metric's
 * verdicts. */
bool analysis_is_settled(const Table *table, const Question *question);

/* The parts that make up the findings. */
void add_comparisons(cJSON *findings, const Table *table, const Question *question,
                     bool first_metric_only);
/* candidate / baseline. Where there is no ratio or no interval, *reason says why. */
Interval variants_ratio(const TableVariant *baseline, const TableVariant *candidate,
                        const char *metric, const Question *question, double confidence,
                        char **reason);
bool variants_share_rounds(const TableVariant *a, const TableVariant *b);
/* The mean of the last quarter of these values over that of the first, if they drift; else NaN. */
double drift_of(Sample values);
/* A key of the context that older records lack, so that its absence is no difference. */
#define ALLOWED_CPUS "allowed cpus"
/* {key: value} of the machine, the software and the settings that a variant ran with. */
cJSON *variant_context(const TableVariant *variant);
cJSON *find_warnings(const Table *table, const Question *question);
/* What else differed between two variants: [{key, baseline, candidate}]. */
cJSON *find_differences(const TableVariant *baseline, const TableVariant *candidate);
/* `steps`, and `series` along them, for a variant with a step name. */
void add_steps(cJSON *summary, const TableVariant *variant);
/* For imported results. The factor is one of `factors`, or NULL if none gives a comparison. */
const char *default_metric(const Table *table, const Question *question);
const char *default_factor(const Table *table, const Question *question, const cJSON *factors);

/* The values of a column in the rows that count. */
GArray *counted_values(const TableVariant *variant, const Columns *columns, const char *name);
/* NaN if no row that counts has the metric. */
double variant_mean(const TableVariant *variant, const char *metric);
RowStatus variant_status(const TableVariant *variant, const char **reason);

static inline Sample sample_of(const GArray *values)
{
    return (Sample){(const double *)(void *)values->data, values->len};
}
