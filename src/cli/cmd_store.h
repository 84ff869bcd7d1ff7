/* add, load, update, ls, find, search, cp, mv, rm and list_points. */
#pragma once

#include "cli/command.h"

/* As `add repo:NAME`, with any --path. */
bool add_folder_as_repo(Invocation *call, const char *name, const char *path, GError **err);
