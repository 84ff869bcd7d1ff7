/* One table from several recordings, or from several entries. */
#pragma once

#include "table/table.h"

/*
 * Makes one table of several recordings: choices that differ between them become factors, and
 * variants are pooled only if they are the same thing on the same machine.
 */
void table_settle(Table *table);
/* Keeps only these factors or choices, and pools the variants that then have the same levels. */
void table_group(Table *table, const GPtrArray *factors);
void table_drop_unused_recordings(Table *table);
/* Moves the tables' contents into one, whose first factor, `experiment`, has these levels. */
Table *table_combine(GPtrArray *tables, const char *const *levels);
