#include "store/lookup.h"

#include "base/notice.h"

typedef struct {
    const char *const *tags;
    bool loads; /* the descriptions of what is found */
} Wanted;

static bool is_wanted(Entry *entry, const void *data)
{
    const Wanted *wanted = data;
    g_autoptr(GError) damage = NULL;
    bool has_tags = entry_has_tags(entry, wanted->tags, wanted->loads, &damage);

    if (damage && entry_exists(entry))
        warn("skipping a damaged entry: %s", damage->message);
    return has_tags;
}

GPtrArray *store_search(const Store *store, const Cid *cid, const char *const *tags, GError **err)
{
    return store_list_if(store, cid, tags ? is_wanted : NULL, &(Wanted){tags, true}, err);
}

GPtrArray *store_list_tagged(const Store *store, const Cid *cid, const char *const *tags,
                             GError **err)
{
    return store_list_if(store, cid, *tags ? is_wanted : NULL, &(Wanted){tags, false}, err);
}
