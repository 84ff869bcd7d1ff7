/* Recordings that are shards of one plan, which was divided between machines or Slurm tasks. */
#pragma once

#include "table/table.h"

/* Notes in their headers which shards are missing, and if nodes differ. False if there are none. */
bool shards_add_notes(Table *table);
/* Whether the counted rows of two variants of one plan and target came from several nodes. */
bool shards_mix_nodes(const TableVariant *a, const TableVariant *b);
