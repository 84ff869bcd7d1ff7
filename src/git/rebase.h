/* Puts unpushed commits on top of the remote's. */
#pragma once

#include "git/clone.h"

/*
 * Copies the unpushed commits (git_oid, oldest first) to follow `upstream`, and gives the last
 * copy. No branch or file changes. Fails if both sides changed a file, unless layout_settle can
 * settle it.
 */
bool rebase_commits(const Clone *clone, const GArray *unpushed, const git_oid *upstream,
                    git_oid *tip, GError **err);
