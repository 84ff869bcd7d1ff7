/* ckx-clprobe prints a line for each device: the mark, then these fields, separated by tabs. */
#pragma once

#define CLPROBE_MARK "device\t"
#define CLPROBE_FIELDS                                                                             \
    "platform_id", "device_id", "type", "platform", "name", "vendor", "driver", "version"
