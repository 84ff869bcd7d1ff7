#include "key.h"

#include <stdlib.h>
#include <string.h>

/* The terminator goes in too, so that text cannot move from one part of the key to the next. */
static void add_text(ClcacheSha256 *hash, const char *text)
{
    clcache_sha256_add(hash, text, strlen(text) + 1);
}

/* Asks the platform if there is one, else the device. */
static cl_int query(cl_platform_id platform, cl_device_id device, cl_uint name, size_t size,
                    char *text, size_t *size_ret)
{
    return platform ? clGetPlatformInfo(platform, name, size, text, size_ret)
                    : clGetDeviceInfo(device, name, size, text, size_ret);
}

static bool add_answer(ClcacheSha256 *hash, cl_platform_id platform, cl_device_id device,
                       cl_uint name)
{
    size_t size = 0;
    if (query(platform, device, name, 0, NULL, &size) != CL_SUCCESS)
        return false;

    char *text = calloc(size + 1, 1);
    bool ok = text && query(platform, device, name, size, text, NULL) == CL_SUCCESS;
    if (ok)
        add_text(hash, text);
    free(text);
    return ok;
}

bool clcache_key(cl_device_id device, const char *source, const char *options, const char *policy,
                 ClcacheDigest *key)
{
    ClcacheSha256 hash = clcache_sha256_start();
    cl_platform_id platform = NULL;

    if (clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL) ||
        !add_answer(&hash, platform, NULL, CL_PLATFORM_NAME) ||
        !add_answer(&hash, platform, NULL, CL_PLATFORM_VERSION) ||
        !add_answer(&hash, NULL, device, CL_DEVICE_NAME) ||
        !add_answer(&hash, NULL, device, CL_DEVICE_VENDOR) ||
        !add_answer(&hash, NULL, device, CL_DEVICE_VERSION) ||
        !add_answer(&hash, NULL, device, CL_DRIVER_VERSION))
        return false;
    add_text(&hash, sizeof(void *) == 8 ? "64" : "32");
    add_text(&hash, policy);
    add_text(&hash, options);
    add_text(&hash, source);
    *key = clcache_sha256_finish(&hash);
    return true;
}
