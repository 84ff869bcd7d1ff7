/* TCP ports on this machine: finding a free one, and telling who listens on one. Linux only. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* One that nothing uses at this moment; 0 on failure. */
int port_find_free(GError **err);
/* On loopback. */
bool port_accepts(int port);
/* Whether something listens on it that is no descendant of this process. With 0, anything. */
bool port_is_held_outside(int port, pid_t ancestor);
