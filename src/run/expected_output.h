/*
 * --same_output compares variants with each other, and so misses a machine on which all are wrong
 * alike. Such a plan's record therefore keeps its outputs, and a replay is held to them.
 */
#pragma once

#include "plan/schedule.h"
#include "run/session.h"

/*
 * After a run: notes its output in it, and marks it as wrong if the session's bundle expects
 * another. `entry_dir` is NULL if nothing is stored.
 */
bool outputs_note(const Session *session, const Workload *workload, Round round,
                  const char *entry_dir, Run *run, GError **err);
/* Makes the bundle expect those outputs of the recording in `dir` that should come out the same. */
bool outputs_expect(Bundle *bundle, const char *dir, const RecordingHeader *header, GError **err);
