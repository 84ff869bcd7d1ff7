/* Questions about commits, which go to the user's git in a shallow clone: libgit2 would fail. */
#pragma once

#include "git/library.h"

typedef enum { HISTORY_ALL, HISTORY_FIRST_PARENTS } HistoryPaths;

/* The commits that `tip` has and `known` lacks, oldest first, as git_oid. Either may be zero. */
GArray *history_beyond(git_repository *git, const git_oid *tip, const git_oid *known,
                       HistoryPaths paths, GError **err);
/* False if they have none, or it cannot be found. */
bool history_merge_base(git_repository *git, const git_oid *a, const git_oid *b, git_oid *base);
