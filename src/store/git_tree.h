/* What can be told about git without starting ckx-git. */
#pragma once

#include "base/error.h"

/* Whether this is the top folder of a git working tree. */
bool git_tree_is_top(const char *dir);
/* The top of the working tree that holds this folder, with links resolved; NULL if none does. */
char *git_tree_top(const char *dir);
/* Whether the working tree with this top folder is a sparse checkout. */
bool git_tree_is_sparse(const char *top);
