/* A command's run_correctness_output_files must stay as they first were. */
#pragma once

#include "run/session.h"

/*
 * Checks what a good run has just left, which becomes the reference if there is none. Sets
 * *difference if it is wrong. The references that were used go to `recording_dir`, unless NULL.
 */
bool references_check(Session *session, const Workload *workload, const char *recording_dir,
                      char **difference, GError **err);
/* Or a run that wrote nothing would pass on its forerunner's output. The entry's own files stay. */
void references_clear_outputs(const Workload *workload);
/* The files that references_check compares. Never NULL. */
GStrv references_checked_files(const Session *session, const Workload *workload);
