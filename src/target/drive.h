/* Seeing a dispatch through: starting the shards that are not home yet, and bringing them home. */
#pragma once

#include "analysis/findings/findings.h"
#include "target/dispatch.h"

typedef struct Drive Drive;

/* The dispatch must be locked, and outlive the drive. */
Drive *drive_new(const Store *store, Dispatch *dispatch);
void drive_free(Drive *drive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drive, drive_free)

/*
 * Has every machine build its shard, and submits those for a queue. A new dispatch has no entry
 * yet, and fails if any target does; a resumed one goes on with the targets that answer.
 */
bool drive_start(Drive *drive, const Entry *experiment, GError **err);
/* Takes back a new dispatch that could not be started. */
void drive_abandon(Drive *drive);
/* As launch_benchmark. */
Findings *drive_finish(Drive *drive, Entry *experiment, bool detach, GError **err);

/* Goes on with the dispatch in that folder. */
Findings *drive_resume(const char *dir, Entry *experiment, bool forced, bool detach, GError **err);
