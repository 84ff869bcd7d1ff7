/* Entries by their tags. */
#pragma once

#include "store/entry.h"

/* As store_list, keeping those with all the tags. A damaged entry is skipped with a warning. */
GPtrArray *store_search(const Store *store, const Cid *cid, const char *const *tags, GError **err);
/* As store_search, for a caller that needs no descriptions; with no tags, as store_list. */
GPtrArray *store_list_tagged(const Store *store, const Cid *cid, const char *const *tags,
                             GError **err);
