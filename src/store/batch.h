/*
 * Several renames that count as one. Their list is written down before the first is made, and the
 * first is the commit: if ckx is killed after it, the next command makes the rest.
 */
#pragma once

#include "base/fs_draft.h"

typedef struct Batch Batch;

Batch *batch_new(void);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* Paths are absolute. Only a file may replace another, and only in the last of several renames. */
void batch_add(Batch *batch, const char *from, const char *to);
/* The same for a file that vouches for others: all earlier renames reach the disk first. */
void batch_add_mark(Batch *batch, const char *from, const char *to);
/* Adds the renames that give the folder `to` whatever it lacks of `from`, and drops the rest. */
void batch_add_missing(Batch *batch, const char *from, const char *to);
/* A scratch folder that things move out of or into. It is synced and pinned, so must not move. */
void batch_use(Batch *batch, const Scratch *scratch);
/*
 * Called first, it lets any rename replace a file: a failure is then never undone, but left for the
 * next command to finish. It uses the scratch folder.
 */
bool batch_only_forward(Batch *batch, const Scratch *scratch, GError **err);
bool batch_run(Batch *batch, GError **err);

/* Finishes what a killed ckx began, and warns if it cannot. */
void batch_recover(void);
/* The files that list what it could not finish. */
GPtrArray *batch_list_stuck(void);
