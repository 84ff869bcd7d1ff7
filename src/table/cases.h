/* A run that reports a suite stays one row, and keeps its cases beside it. */
#pragma once

#include "table/table.h"

/* A metric of the whole run: how many tests it skipped without saying which. Absent if none. */
#define SKIPPED_TESTS "skipped_tests"

/* The name under which the whole run has a case's metric. */
char *case_metric_name(const RunCase *one, const char *metric);
/* Keeps a copy with the row, which also gets CASE.METRIC, and each case's time as a part. */
void variant_add_cases(TableVariant *variant, guint row, const GPtrArray *cases);
/* Of RunCase; NULL if that run reported none. */
const GPtrArray *variant_cases(const TableVariant *variant, guint row);
/* The most that any one run in the table reported. */
guint table_most_cases(const Table *table);
