/* What makes times vary on this machine. A source that the kernel does not show is left out. */
#pragma once

#include "machine/checkup.h"

/* Linux only. */
void checkup_noise(GPtrArray *list);
