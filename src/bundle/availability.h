/* Which of a bundle's variants this machine cannot run. They are marked, and the rest go on. */
#pragma once

#include "bundle/bundle.h"

/* Blocks the workloads that lack an input or a command here. */
void bundle_mark_unavailable(const Bundle *bundle, Session *session);
/* Whether any of the plan's variants is left out or blocked. */
bool bundle_is_partial(const Bundle *bundle, const Session *session);
/* Takes the failure. In a bundle's session, a missing dependency only blocks the workload. */
bool bundle_excuses(const Session *session, Workload *workload, GError *failure, GError **err);

/* The bare names that a command line is sure to start, shell built-ins among them. */
GStrv started_programs(const char *command);
