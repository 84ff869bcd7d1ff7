/* Taking in what a remote has. None of it is run, and it is not trusted without consent. */
#pragma once

#include "git/clone.h"
#include "store/git_protocol.h"

/* Checks out a new clone's files. Sets `pulled`. */
bool incoming_check_out(const Clone *clone, bool consent, RepoState *state, GError **err);
/* Catches up with the remote's branch as last fetched. Adds to `pulled`, and sets `rebased`. */
bool incoming_take(const Clone *clone, bool consent, RepoState *state, GError **err);
