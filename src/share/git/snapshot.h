/*
 * A snapshot is all the files of one revision as a single git tree, with those of its submodules
 * in their places. The project is only read: new objects go to the cache.
 */
#pragma once

#include "share/git/library.h"

/* Objects from the cache and from these folders, as a repository with no files and no history. */
git_repository *objects_open(const cJSON *folders, GError **err);
/* Adds the object folders of a project and of all its submodules to a list. */
void objects_list(git_repository *project, cJSON *folders);

bool snapshot_commit(git_repository *objects, git_repository *project, const git_oid *commit,
                     git_oid *tree, GError **err);
/* Tracked files as they are now, and new ones that look like sources. */
bool snapshot_working_tree(git_repository *objects, git_repository *project, git_oid *tree,
                           GError **err);

/* Adds up the sizes of the files that are not in `counted`, a set of ids. Fails if one is missing.
 */
bool snapshot_measure(git_repository *objects, const git_oid *tree, GHashTable *counted,
                      guint64 *bytes, GError **err);
bool snapshot_write(git_repository *objects, const git_oid *tree, const char *dir, GError **err);
