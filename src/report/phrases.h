/* Going away: use device_label. */
#pragma once

#include "table/machine.h"

static inline char *phrase_device(const cJSON *json)
{
    g_autoptr(Device) device = device_read(json);
    return device_label(device);
}
