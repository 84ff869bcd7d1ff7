/*
 * The one judge of whether runs may be set against each other. Every ratio, rank, fit and winner
 * asks here first. A reason is a clause that names the way out, if there is one.
 */
#pragma once

#include "analysis/question.h"

/* Whether the variant's runs are whole evidence of the metric. */
bool is_complete(const TableVariant *variant, const char *metric, const Question *question);
/* The mean, or NaN unless it is of whole evidence that nothing in the plan puts in doubt. */
double trusted_mean(const TableVariant *variant, const char *metric, const Question *question);

/* Why the two have no ratio; NULL if both are whole, and like is set against like. */
char *why_incomparable(const TableVariant *a, const TableVariant *b, const char *metric,
                       const Question *question);

/* Whether they have the same clock, unit and cases. */
bool are_measured_alike(const TableVariant *a, const TableVariant *b, const char *metric,
                        const Question *question);

/* How many runs of the two are passed over because only the survivors were asked for. */
guint runs_left_out(const TableVariant *a, const TableVariant *b, const char *metric);
