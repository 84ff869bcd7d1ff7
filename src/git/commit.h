/* Committing a list of changes, and nothing else that the user may have staged. */
#pragma once

#include "git/changes.h"

/* With no message, the commit names what it holds. *commit is zero if nothing differed. */
bool changes_commit(const Clone *clone, const Changes *changes, const char *message,
                    git_oid *commit, GError **err);
