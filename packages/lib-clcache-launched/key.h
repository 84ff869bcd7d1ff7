/* The cache's key: a digest of everything that decides what a binary holds. */
#ifndef CLCACHE_KEY_H
#define CLCACHE_KEY_H

#include "clcache.h"
#include "sha256.h"

/* False if the device will not say what it is. */
bool clcache_key(cl_device_id device, const char *source, const char *options, const char *policy,
                 ClcacheDigest *key);

#endif
