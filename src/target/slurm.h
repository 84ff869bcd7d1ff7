/*
 * Shards as tasks of Slurm's job arrays. Slurm is asked only about the tasks' states: each task
 * leaves its own recording in the dispatch's folder, which the nodes must be able to reach.
 */
#pragma once

#include "target/kind.h"

extern const TargetKind slurm_kind;
