/*
 * Takes a repo's files from one commit to another. libgit2's own checkout writes in place, where a
 * reader, or a kill, would meet half a file; here each file, or each new folder, comes by a rename.
 */
#pragma once

#include "git/clone.h"

/*
 * Moves the files, the index and the branch. If uncommitted work is in the way, nothing changes.
 * `from` is where the files are, which in a new clone is zero. With `distrust`, the repo loses its
 * trust before the first file arrives.
 */
bool worktree_advance(const Clone *clone, const git_oid *from, const git_oid *to, bool distrust,
                      GError **err);
/* Finishes a move that was cut short. */
bool worktree_recover(const Clone *clone, GError **err);
