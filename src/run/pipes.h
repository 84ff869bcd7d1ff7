/*
 * A shell gives a pipeline the status of its last stage. `pipefail` is not in every sh, takes
 * SIGPIPE for a failure and changes what && does, so each earlier stage notes its own status.
 */
#pragma once

#include "base/launcher.h"

/*
 * What to start in place of `sh -c COMMAND`, so that stages which fail are noted in the folder.
 * NULL if the arguments are no such command, or it has no pipeline.
 */
GStrv pipes_watch(const char *const *argv, const char *dir);
/* After the job has ended: why a stage failed, with its status; else NULL. Clears the notes. */
char *pipes_failure(const char *const *argv, const char *dir, const Job *job, int *status);
