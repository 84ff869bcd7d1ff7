/*
 * The factor `rev`: revisions of the git project that ckx is called in. Its levels are resolved
 * once, and the plan keeps the answer as `revisions` (see store/git_protocol.h), so that a resumed,
 * replayed or shipped plan means the same files. In a plan without that key, `rev` is a name like
 * any other. Each variant is built and run in a checkout of its own.
 */
#pragma once

#include "base/json.h"

/* Resolves a plan's levels of `rev`, if it has any. With `for_later` they are only listed. */
bool revisions_pin(cJSON *document, bool for_later, GError **err);
