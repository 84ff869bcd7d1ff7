/* Opens a session: each variant is resolved to a workload, and nothing is built yet. */
#pragma once

#include "run/session.h"

/* Takes the plan. A new session has no `id` yet, and with no `caller_dir` starts where ckx is. */
Session *session_new(const Store *store, Plan *plan, SessionOptions options, const char *id,
                     const char *caller_dir, GError **err);
/*
 * Lays the bundle out in the work folder of recording `id` (NULL: a new one). Its code will run:
 * getting consent is the caller's job. It must outlive the session, and has one session at a time.
 */
Session *session_from_bundle(Bundle *bundle, const Store *store, SessionOptions options,
                             const char *id, GError **err);
