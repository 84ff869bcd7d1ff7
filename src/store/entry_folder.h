/* An entry as a folder with a name and a UID. What it says is read by store/entry.h. */
#pragma once

#include "store/repo.h"

#define DESCRIPTION_FILE ".cm/meta.json"

typedef struct {
    const Store *store;
    const Repo *repo;
    char *module;
    char *name; /* the alias, or the UID where there is none */
    char *path;
    char *uid;   /* use entry_uid */
    cJSON *meta; /* use entry_meta */
} Entry;

Entry *entry_new(const Store *store, const Repo *repo, const char *module, const char *name);
void entry_free(Entry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, entry_free)

char *entry_meta_path(const Entry *entry);
/* Whether the folder has a description. */
bool entry_exists(const Entry *entry);
const char *entry_uid(Entry *entry);
char *entry_cid(const Entry *entry);
