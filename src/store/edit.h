/*
 * Creating, changing and copying entries. An entry is put together out of sight, and appears in
 * one rename, under its repo's lock.
 */
#pragma once

#include "base/fs_draft.h"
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
/*
 * The same at another place of that repo, for a caller that holds the repo's lock. Unless its name
 * is a UID, the place takes the draft's.
 */
bool draft_publish_at(const Draft *draft, Entry *place, const cJSON *meta, const char *title,
                      GError **err);

Entry *store_add(const Store *store, const Cid *cid, const cJSON *meta, const char *title,
                 GError **err);
/* The entry of that name in exactly that repo, created with this description if need be. */
Entry *store_find_or_add(const Store *store, const Cid *cid, const cJSON *meta, const char *title,
                         GError **err);

/*
 * Merges into the description, or replaces it, and adds the tags; either may be NULL. A file that
 * would not change is not rewritten.
 */
bool entry_update(Entry *entry, const cJSON *changes, const char *const *tags, bool replace,
                  GError **err);

/* A copy gets a new UID; a moved entry keeps its own. */
Entry *entry_copy(Entry *entry, const Cid *to, GError **err);
