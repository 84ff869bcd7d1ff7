/*
 * Takes secrets and swept-in private files out of older records before they are committed. The
 * entries change on disk, so that the working tree stays what the commit has.
 */
#pragma once

#include "git/changes.h"
#include "store/git_protocol.h"

/*
 * The caller holds the repo's lock. If any file changed, the state gains `cleaned`, their entries,
 * and `originals`, the folder that has them as they were. It always gains `with_secrets`.
 */
bool changes_clean(const Clone *clone, const Changes *changes, RepoState *state, GError **err);
