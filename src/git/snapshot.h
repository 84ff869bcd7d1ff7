/*
 * A snapshot is all the files of one revision as a single git tree, with those of its submodules
 * in their places. The project is only read: new objects go to the cache.
 */
#pragma once

#include "git/library.h"

/* Objects from the cache and from these folders, as a repository with no files and no history. */
git_repository *objects_open(const GPtrArray *folders, GError **err);
/* Adds the object folders of a project and of all its submodules to a list. */
void objects_list(git_repository *project, GPtrArray **folders);

bool snapshot_commit(git_repository *objects, git_repository *project, const git_oid *commit,
                     git_oid *tree, GError **err);
/*
 * Tracked files as they are now, and new ones that are neither hidden nor built. `only_named` gains
 * {path: SHA-256} of the uncommitted ones that a record must not keep.
 */
bool snapshot_working_tree(git_repository *objects, git_repository *project, git_oid *tree,
                           cJSON *only_named, GError **err);
