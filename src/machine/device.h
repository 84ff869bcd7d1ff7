/* The compute devices that --device chooses among. A helper asks the drivers, so ckx loads none. */
#pragma once

#include "table/machine.h"

/* A list of Device, which frees them; empty if there is none. */
GPtrArray *devices_list(GStrv environment, GError **err);
/*
 * The device that `wanted` names: a type (gpu, cpu, accelerator), a number, or part of a name.
 * With NULL, the first GPU, or else the first device. CKX_NOT_FOUND says that there is none.
 */
const Device *devices_choose(const GPtrArray *devices, const char *wanted, GError **err);
