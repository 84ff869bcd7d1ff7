/* What a report shows beyond the findings. However many rows there are, all of it is bounded. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/findings/findings.h"

/* Up to this many variants, or comparisons, are all drawn; of more, the best few. */
#define MOST_DRAWN 40
#define BEST_DRAWN 15
#define MOST_METRICS_DRAWN 6
#define MOST_SAMPLES 100

/*
 * Adds `headline`, `naming_factors`, `scaling`, `breakdowns` and `plans` to the findings, and
 * `featured`, `samples` and `curves` to the variants that are drawn: see docs/reports.md.
 */
void add_evidence(cJSON *findings, const Table *table, const Question *question);

/* The folder of an experiment's entry, or NULL. */
typedef char *EntryLocator(const char *cid, void *data);

/* The findings' variants by name. */
GHashTable *variants_by_name(const cJSON *findings);
const TableVariant *table_variant_named(const Table *table, const char *name);

/* Until every caller has the struct. */
#define findings_metric(f)                                                                         \
    _Generic((f), cJSON *: first_compared, const cJSON *: first_compared, default: findings_metric)(f)
static inline const char *first_compared(const cJSON *findings)
{
    return json_first(json_get(findings, "compared_metrics"))->valuestring;
}
