/* With several targets, the machine is the plan's last factor. */
#pragma once

#define TARGET_FACTOR "target"
