/*
 * From runs that each reported a suite to a variant for each case, with the case's name and
 * parameters as factors. The runs stay whole where only metrics of the whole run are asked for, and
 * in a search. `options` may be NULL.
 */
#pragma once

#include "table/table.h"

/* NULL if the runs stay whole. It shares the table's recordings, and must not outlive it. */
Table *table_of_cases(const Table *table, const cJSON *options);
/* The same in place. With `each_row`, every case also gets the metrics of the whole run. */
void table_split_cases(Table *table, const cJSON *options, bool each_row);
