/*
 * The cache of what --build made of a revision. A build may hold its own path, so it is always made
 * and run in the same folder, `work`, which is laid out afresh from a copy of it as it was built.
 * Nothing here can fail: a variant that the cache cannot serve is built as any other.
 */
#pragma once

#include "run/session.h"

/* Moves the workload's folder into the cache, if it has a revision and a --build. */
void revision_build_claim(const Session *session, Workload *workload);
/* Whether its folder now holds an earlier build that is still good. */
bool revision_build_restore(const Session *session, Workload *workload);
/* Once its --build has succeeded. */
void revision_build_keep(const Session *session, Workload *workload);
/* After an observed run: forgets a build whose runs use what it left outside its folder. */
void revision_build_check_run(const Workload *workload);
