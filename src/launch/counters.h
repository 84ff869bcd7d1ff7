/* Hardware counters of the programs that this process starts. Linux only. */
#pragma once

#include "launch/protocol.h"

/* Call before a program starts, and counters_read after it has been reaped. */
void counters_start(void);
void counters_read(int64_t values[COUNTERS]);
