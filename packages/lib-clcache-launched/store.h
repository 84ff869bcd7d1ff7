/* The cache's files. Each holds a magic string, the key, the binary's SHA-256 and the binary. */
#ifndef CLCACHE_STORE_H
#define CLCACHE_STORE_H

#include "sha256.h"

/* Where the entry for `key` goes, given $VIENNACL_CACHE_PATH. The caller frees it. */
char *clcache_store_path(const char *place, const ClcacheDigest *key);

/* The binary, which the caller frees, or null unless the entry is whole and is for this key. */
unsigned char *clcache_store_load(const char *path, const ClcacheDigest *key, size_t *size);

/* Replaces the entry in one step. A failure is only a warning. */
void clcache_store_save(const char *path, const ClcacheDigest *key, const unsigned char *binary,
                        size_t size);

void clcache_store_warn(const char *path, const char *cause);

#endif
