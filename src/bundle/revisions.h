/*
 * The factor `rev`: revisions of the git project that ckx is called in, or that holds the program's
 * entry. Its levels are resolved once, and the plan keeps the answer as `revisions` (see
 * store/git_protocol.h), so that a resumed, replayed or shipped plan means the same files. In a
 * plan without that key, `rev` is a name like any other. Each variant is built and run in a
 * checkout of its own.
 */
#pragma once

#include "store/repo.h"

/* The top of the project whose revisions a plan means, if it is called in that folder; or NULL. */
char *revisions_project(const cJSON *document, const Store *store, const char *caller_dir);
/* Resolves a plan's levels of `rev`, if it has any. With `for_later` they are only listed. */
bool revisions_pin(cJSON *document, const Store *store, const char *caller_dir, bool for_later,
                   GError **err);
