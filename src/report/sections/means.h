/* Each variant's own figures: tables, and bars with their samples. */
#pragma once

#include "report/composer.h"

/* Never NULL: a variant that lacks the metric has no runs, and figures that are NaN. */
const MetricSummary *figures_of(const VariantSummary *variant, const char *metric);
/* Whether a mean's interval reaches below zero, where no time or size is. It is then not shown. */
bool is_too_noisy(const Composer *c, const MetricSummary *figures);
const char *interval_of(Composer *c, const MetricSummary *figures);
/* "95% interval 1.2 to 1.4 s", or why there is none. */
const char *surety_of(Composer *c, const MetricSummary *figures);
/* "3 runs", "9 runs, 1 failed", "20 epochs" */
const char *runs_of(Composer *c, const VariantSummary *variant);
/* The variant's label, mean, runs and interval, on up to three lines. */
const char *mean_tip(Composer *c, const VariantSummary *variant, const char *metric);
/* "best", or "lowest" if it is not known which way is better. */
const char *first_in_rank(const Composer *c);

/* "execution_time (one frame)", if the program says what it is. */
const char *metric_label(Composer *c, const char *metric);
/* A sentence for the caption of a finished chart of rows, or "". */
const char *note_on_arrows(const Chart *chart);

/* For a chart's row: its group's heading, which it takes, or one that sets a baseline apart from
 * the best. */
const char *heading_above(Composer *c, const VariantSummary *variant, const char **of_group);

/* Of one group, as a panel; or of all if it is NULL. */
void add_means_chart(Composer *c, const char *metric, const GPtrArray *only_group);
const char *means_caption(Composer *c, ChartKind kind);
/* A row for each listed variant, after the charts of a report. */
void compose_means(Composer *c, const char *metric);
/* What those rows take up in a terminal beside their levels, for any of these metrics. */
int means_width(Composer *c, const GPtrArray *metrics);
/* For a lone variant: a row for each of these metrics. */
void add_means_of_one(Composer *c, const GPtrArray *metrics);
/* Of the metrics that are not compared. */
void compose_other_means(Composer *c);
