/* Taking in what a remote has. None of it is run, and it is not trusted without consent. */
#pragma once

#include "git/clone.h"

/* Checks out a new clone's files. Adds `pulled` to the result. */
bool incoming_check_out(const Clone *clone, bool consent, cJSON *result, GError **err);
/* Catches up with the remote's branch as last fetched. Adds `pulled` and `rebased`. */
bool incoming_take(const Clone *clone, bool consent, cJSON *result, GError **err);
