/* Not every column of an imported log is a sample: some add up, and some only matter at the end. */
#pragma once

#include "plan/plan.h"
#include "table/table.h"

/* Seconds since 1970 passed this in 2001, and take until 2286 to be ten times as many. */
#define EARLIEST_TIMESTAMP 1e9

/* Turns running totals and clock readings into time per step. The option is `running_total`. */
void logs_take_differences(Table *table, const Plan *given);
/* Leaves a loss or a score only the values with which each run ends. */
void logs_take_final_values(Table *table, const Plan *given);
/* The row after the last of the run that starts at this one. */
guint log_end_of_run(const TableVariant *variant, guint start);
/* The metric, such as `seed`, that numbers the runs; or NULL. */
const char *log_run_column(const TableVariant *variant);
