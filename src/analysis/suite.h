/* What it means for a question that the variants are the cases of a suite, run here or imported. */
#pragma once

#include "table/table.h"

/* The factors that tell the cases apart, which may be none; NULL if the table is no suite. */
GPtrArray *suite_factors(const Table *table);
const char *main_metric_of(const TableVariant *variant);
/* For labels: without the levels that all cases share, such as a harness's settings. Borrows them.
 */
GPtrArray *suite_label_factors(const Table *table, const GPtrArray *case_factors);
/* All the table's factors, but for a long tail of settings that the cases share. */
GPtrArray *suite_shown_factors(const Table *table);
/* The first that tells a suite's files or entries apart; NULL if none does, or it is no suite. */
const char *suite_side_factor(const Table *table);
/* "sort size=10", from {factor: level}; "" for a whole run. */
char *case_label(const GPtrArray *case_factors, const cJSON *levels);
/* The same for all the cases that one variant of the plan, or one file, reported. */
char *suite_key(const GPtrArray *case_factors, const TableVariant *variant);
