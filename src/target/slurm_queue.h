/* What Slurm knows of a dispatch's tasks. */
#pragma once

#include "target/kind.h"

/* Has {name: value} for a task, which takes it out of its environment before it runs anything. */
#define SECRETS_VARIABLE "CKX_TASK_SECRETS"

/* The output of one of Slurm's commands, run on the dispatch's cluster. Secrets may be NULL. */
char *slurm_ask(const Dispatch *dispatch, const char *const *argv, const cJSON *secrets,
                GError **err);
/* A job's name is this and the shard of its index 0, so no list of jobs is kept. */
char *slurm_job_prefix(const Dispatch *dispatch);
char *slurm_log_path(const Dispatch *dispatch, guint shard);

/* Slurm remembers a task that has ended for some minutes. */
bool slurm_poll(const Dispatch *dispatch, GArray *tasks, GError **err);
/* As far as Slurm and the task's output say. */
char *slurm_explain_end(const Dispatch *dispatch, guint shard, const Task *task);
bool slurm_cancel(const Dispatch *dispatch, const GArray *tasks, GError **err);
