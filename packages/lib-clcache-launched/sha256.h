/* SHA-256 (FIPS 180-4), here so that the cache needs nothing but libc and OpenCL. */
#ifndef CLCACHE_SHA256_H
#define CLCACHE_SHA256_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t bytes[32];
} ClcacheDigest;

typedef struct {
    uint32_t state[8];
    uint64_t length;
    uint8_t block[64];
} ClcacheSha256;

ClcacheSha256 clcache_sha256_start(void);
void clcache_sha256_add(ClcacheSha256 *hash, const void *data, size_t size);
ClcacheDigest clcache_sha256_finish(ClcacheSha256 *hash);

#endif
