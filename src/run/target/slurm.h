/*
 * Shares as tasks of Slurm's job arrays. Slurm is asked only which tasks are alive: each task
 * leaves its own recording in the dispatch's folder, which the nodes must be able to reach.
 */
#pragma once

#include "run/target/dispatch.h"

#define TASK_COMMAND "__task"

/* For each share, NULL or {job, state, where}: `where` is the node, or why it waits. */
GPtrArray *slurm_queue(const Dispatch *dispatch, GError **err);
/* Submits the shares whose flag is set. One that has begun goes back to its node. */
bool slurm_submit(const Dispatch *dispatch, const bool *wanted, GError **err);
/* Returns once no task is left; *count is how many there were. */
bool slurm_cancel(const Dispatch *dispatch, int *count, GError **err);
/* Why a task ended early, as far as its output says. */
char *slurm_last_words(const Dispatch *dispatch, guint share);
/* Waits before the queue is asked again, the longer the more time has passed. */
bool slurm_pause(double started, GError **err);

/* What a task runs: `ckx __task DIR SHARE`. */
bool slurm_run_task(const Store *store, const char *dir, const char *share, GError **err);
