/* Receiving the samples of the library in probe/cpu/timer. */
#pragma once

#include "probe/cpu/profiler/stacks.h"

/* Gives the socket a name of its own. -1 on failure. */
Fd timer_listen(char *name, size_t room, GError **err);
/* Takes samples until there is something to read at `until`, and then the last ones. */
void timer_sample(Fd listener, Stacks *stacks, Fd until);
