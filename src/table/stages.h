/*
 * The recordings of a search, or of a sweep that is confirmed. All stages but the last choose a
 * winner, which flatters whatever they choose, so they are never pooled with the confirmation.
 */
#pragma once

#include "table/table.h"

typedef struct {
    StageKind kind;
    const Recording *recording;
    GPtrArray *variants; /* in a search, the baseline is first */
} SearchStage;

/* The stages among a table's recordings, in order. The table must not have been settled. */
GPtrArray *table_stages(const Table *table);
/* A run that went wrong in the first stage of a search, which then cannot go on; or NULL. */
const Row *stages_fault(const GPtrArray *stages);

/*
 * `which` is as for experiment_read. With none, the stages that choose move into table->choosing.
 * With "all" they stay, told apart by the factor `stage`.
 */
void table_arrange_stages(Table *table, const char *which);
