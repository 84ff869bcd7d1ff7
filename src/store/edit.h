/*
 * Creating, changing and removing entries. An entry is put together out of sight and appears, or
 * goes, in one rename, under a lock on its module's folder.
 */
#pragma once

#include "base/fs.h"
#include "store/entry.h"

typedef struct {
    Entry *entry;
    Scratch *dir; /* put the entry's files here */
} Draft;

/* With no name, the entry is known by a random UID. */
Draft *draft_new(const Store *store, const Cid *cid, GError **err);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)
/* Fails if the name is taken. `title` is CK's data_name, by default the name. */
Entry *draft_publish(Draft *draft, const cJSON *meta, const char *title, GError **err);

Entry *store_add(const Store *store, const Cid *cid, const cJSON *meta, const char *title,
                 GError **err);
/* The entry of that name in exactly that repo, created with this description if need be. */
Entry *store_find_or_add(const Store *store, const Cid *cid, const cJSON *meta, const char *title,
                         GError **err);

/* Merges into the description, or replaces it. A file that would not change is not rewritten. */
bool entry_update(Entry *entry, const cJSON *changes, bool replace, GError **err);
void meta_add_tags(cJSON *meta, const char *const *added);
bool entry_add_tags(Entry *entry, const char *const *tags, GError **err);
/* A copy gets a new UID; a moved entry keeps its own. */
Entry *entry_copy(Entry *entry, const Cid *to, GError **err);
Entry *entry_move(Entry *entry, const Cid *to, GError **err);
bool entry_remove(Entry *entry, GError **err);

/* CK's record of who wrote something, and when. */
cJSON *control_object(void);
