#include "base/hash_cache.h"

#include "base/hash.h"

HashCache *hash_cache_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

const char *hash_cache_get(HashCache *cache, const char *path, GError **err)
{
    char *sum = g_hash_table_lookup(cache, path);

    if (!sum && (sum = hash_file(path, err)))
        g_hash_table_insert(cache, g_strdup(path), sum);
    return sum;
}
