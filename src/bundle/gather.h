/* Finding the entries that belong in a bundle. */
#pragma once

#include "bundle/contents.h"

/*
 * Nothing is detected, built or run, so this works where the dependencies are missing. It takes
 * every package, and every soft entry that is not built in, which could meet one of them.
 */
Bundle *bundle_from_plan(const Store *store, const Plan *plan, const char *caller_dir, bool consent,
                         GError **err);
/* Takes only what the session's dependencies were resolved to. */
Bundle *bundle_from_session(Session *session, GError **err);

/* As hash_file, but a session hashes each file once. */
char *gathering_hash(const Gathering *gathering, const char *path, GError **err);
