/* Going through a finished snapshot's files. */
#pragma once

#include "git/library.h"

/* A record has all of its names, but withholds the content of private files and of these paths. */
typedef struct {
    git_repository *objects;
    git_oid tree;
    GHashTable *only_named;
} Snapshot;

typedef struct {
    git_packbuilder *kept, *withheld; /* what is only named is in neither */
    GPtrArray **withheld_paths;
    guint64 bytes; /* of the distinct files that are kept */
} Packing;

/* Fails if a file's content is missing; unless `complete`, that of a withheld one may be. */
bool snapshot_check(const Snapshot *snapshot, bool complete, GError **err);
/* `keys` gains {path: SHA-256} of the files that are private by their content alone. */
bool snapshot_find_keys(const Snapshot *snapshot, cJSON *keys, GError **err);
bool snapshot_pack(const Snapshot *snapshot, Packing *packing, GError **err);
/* `absent` gains the paths of the withheld files that are not at hand. */
bool snapshot_write(const Snapshot *snapshot, const char *dir, GPtrArray **absent, GError **err);
