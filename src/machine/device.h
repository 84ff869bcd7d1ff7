/* OpenCL devices. A helper process asks the drivers, so ckx itself never loads one. */
#pragma once

#include "base/json.h"

/* A list of {number, platform_id, device_id, platform, name, type, driver, ...}; empty if none. */
cJSON *devices_probe(GStrv environment, GError **err);
/*
 * The device that `wanted` names: a type (gpu, cpu, accelerator), a number, or part of a name.
 * With NULL, the first GPU, or else the first device. CKX_NOT_FOUND says that there is none.
 */
const cJSON *device_choose(const cJSON *devices, const char *wanted, GError **err);
