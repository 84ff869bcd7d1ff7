/* What a Slurm task runs on its node: `ckx __task DIR SHARD`. */
#pragma once

#include "store/repo.h"

#define TASK_COMMAND "__task"

bool slurm_run_task(const Store *store, const char *dir, const char *shard, GError **err);
