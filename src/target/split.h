/* Dividing a plan into shards, each of which is one recording on one machine. */
#pragma once

#include "plan/plan.h"

/*
 * A list of Shard, for a struct to own. `only` lists the variants wanted, by name; empty for all.
 * A queue's task gets about `task_size` variants (0: chosen here), and any other target one shard.
 */
GPtrArray *split_plan(const Plan *plan, const cJSON *only, const GPtrArray *targets, int task_size,
                      GError **err);
