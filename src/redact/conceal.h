/* Secrets in the parts of a record that are no JSON: traces, and results that have been read. */
#pragma once

#include "secret/concealer.h"
#include "table/table.h"

/* Any file of a run's trace. NULL if nothing changes. */
GString *conceal_trace(Concealer *concealer, const char *bytes, size_t length);
/* Levels that differed still do. If it returns true, pointers into the table's structs are stale.
 */
bool conceal_table(Concealer *concealer, Table *table);
