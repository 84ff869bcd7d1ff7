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
/*
 * Tracked files as they are now, and new ones that are neither hidden nor built. `only_named` gains
 * {path: SHA-256} of the uncommitted ones that a record must not keep.
 */
bool snapshot_working_tree(git_repository *objects, git_repository *project, git_oid *tree,
                           cJSON *only_named, GError **err);

/* A record has all of its names, but withholds the content of private files and of these paths. */
typedef struct {
    git_repository *objects;
    git_oid tree;
    GHashTable *only_named;
} Snapshot;

/* Fails if a file's content is missing; unless `complete`, that of a withheld one may be. */
bool snapshot_check(const Snapshot *snapshot, bool complete, GError **err);

/* `keys` gains {path: SHA-256} of the files that are private by their content alone. */
bool snapshot_find_keys(const Snapshot *snapshot, cJSON *keys, GError **err);

typedef struct {
    git_packbuilder *kept, *withheld; /* what is only named is in neither */
    cJSON *withheld_paths;
    guint64 bytes; /* of the distinct files that are kept */
} Packing;

bool snapshot_pack(const Snapshot *snapshot, Packing *packing, GError **err);
/* `absent` gains the paths of the withheld files that are not at hand. */
bool snapshot_write(const Snapshot *snapshot, const char *dir, cJSON *absent, GError **err);
