/*
 * The entries that a program names with $#ck_take_from_{CID}#$. They are copied along with it, so
 * that they count towards its build's key and are never written to.
 */
#pragma once

#include "build/cache_key.h"

#define BORROW_MARK "ck_take_from_{"

typedef struct {
    char *cid;    /* as the program writes it */
    Entry *entry; /* NULL if there is none, and then `absence` says why */
    GError *absence;
    cJSON *sources;
    char *folder; /* within a copy of the program's entry */
} Borrowed;

/* Every entry that the description names, once each. */
GPtrArray *borrowed_find(const Store *store, const cJSON *meta, GError **err);
void borrowed_add_to_key(const GPtrArray *all, CacheKey *key);
bool borrowed_copy(const GPtrArray *all, const char *program_copy, GError **err);
