/* What makes times vary on this machine. A source that the kernel does not show is left out. */
#pragma once

#include "machine/doctor.h"

/* Linux only. */
void checkup_noise(cJSON *list);
