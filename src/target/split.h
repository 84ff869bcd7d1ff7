/*
 * Dividing a plan into shares, each of which is one recording on one machine. A share is
 * {target (an index), variants: [{number, name, factors}], ask: {by, baseline, candidates}}.
 */
#pragma once

#include "plan/plan.h"

/*
 * `only` lists the variants wanted, by name; empty for all. A Slurm task gets about `task_size`
 * variants (0: chosen here), and any other target a single share.
 */
cJSON *split_plan(const Plan *plan, const cJSON *only, const cJSON *targets, int task_size,
                  GError **err);
