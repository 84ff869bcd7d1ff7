/* What Slurm knows of a dispatch's tasks. */
#pragma once

#include "target/dispatch.h"

/* Has {name: value} for a task, which takes it out of its environment before it runs anything. */
#define SECRETS_VARIABLE "CKX_TASK_SECRETS"

/* The standard output of one of Slurm's commands, run on the dispatch's cluster. */
char *slurm_ask(const Dispatch *dispatch, const char *const *argv, GError **err);
/* The same, with this in SECRETS_VARIABLE. */
char *slurm_ask_with(const Dispatch *dispatch, const char *const *argv, const cJSON *secrets,
                     GError **err);
/* A job's name is this and the share of its index 0, so no list of jobs is kept. */
char *slurm_job_prefix(const Dispatch *dispatch);
char *slurm_log_path(const Dispatch *dispatch, guint share);

/*
 * For each share, a task: {job, state, where} while it is in the queue, where `where` is the node
 * or why it waits; {job, end} for the minutes that Slurm remembers it afterwards; or NULL.
 */
GPtrArray *slurm_queue(const Dispatch *dispatch, GError **err);
bool slurm_is_queued(const cJSON *task);
/* Why a task ended early, as far as Slurm and its output say. */
char *slurm_explain_end(const Dispatch *dispatch, guint share, const cJSON *task);
/* Returns once no task is left; *count is how many there were. */
bool slurm_cancel(const Dispatch *dispatch, int *count, GError **err);
/* Waits before the queue is asked again, the longer the more time has passed. */
bool slurm_pause(double started, GError **err);
