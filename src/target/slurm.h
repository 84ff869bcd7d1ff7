/*
 * Shares as tasks of Slurm's job arrays. Slurm is asked only about the tasks' states: each task
 * leaves its own recording in the dispatch's folder, which the nodes must be able to reach.
 */
#pragma once

#include "target/slurm_queue.h"
#include "target/slurm_task.h"

#define SLURM_FEWER_CPUS "--sbatch=--cpus-per-task=N asks for less"

/*
 * Adds to a new dispatch's document what a resumed task must get again: `whole_nodes`, and
 * `cluster`, which is "" for the usual one and absent until sbatch has chosen among several.
 */
void slurm_settle(cJSON *document);
/* Submits the shares whose flag is set. One that has begun goes back to its node. */
bool slurm_submit(Dispatch *dispatch, const bool *wanted, GError **err);
