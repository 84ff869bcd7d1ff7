/* Recordings that are shares of one plan, which was divided between machines or Slurm tasks. */
#pragma once

#include "table/table.h"

/* Notes in their headers which shares are missing, and if nodes differ. False if there are none. */
bool shares_take_stock(Table *table);
/* Whether the counted rows of two variants of one plan and target came from several nodes. */
bool shares_mix_nodes(const TableVariant *a, const TableVariant *b);
