/* CK's only_for_*_os keys, which any entry or dependency may have. */
#pragma once

#include "base/fields.h"

#define OS_BITS (sizeof(void *) == 8 ? "64" : "32")
#define OS_NAME (sizeof(void *) == 8 ? "linux-64" : "linux-32")

typedef struct {
    GStrv only_for_host_os, only_for_host_os_tags, only_for_target_os, only_for_target_os_tags;
} OsLimits;
extern const StructType os_limits_type;

/* Fails, naming the key, if one rules this machine out. */
bool os_limits_check(const OsLimits *limits, const char *owner, GError **err);
