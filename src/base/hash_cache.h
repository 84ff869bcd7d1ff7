/* SHA-256 digests of files, each of which is read once. */
#pragma once

#include "base/error.h"

/* {path: SHA-256} */
typedef GHashTable HashCache;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HashCache, g_hash_table_unref)

HashCache *hash_cache_new(void);
/* As hash_file, but the cache owns the digest. */
const char *hash_cache_get(HashCache *cache, const char *path, GError **err);
