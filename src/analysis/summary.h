/* Each variant on its own, and the findings as a whole. */
#pragma once

#include "analysis/analysis.h"

cJSON *analyse(const Table *table, const Question *question);
/* Whether more rounds would change no gate or claim or, without a gate, the first metric's
 * verdicts. */
bool analysis_is_settled(const Table *table, const Question *question);
/* The values of a column in the rows that count. */
GArray *counted_values(const TableVariant *variant, const Columns *columns, const char *name);
/* NaN if no row that counts has the metric. */
double variant_mean(const TableVariant *variant, const char *metric);
RowStatus variant_status(const TableVariant *variant, const char **reason);
