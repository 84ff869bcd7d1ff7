/* Benchmarks of one home that would share a CPU of one host take turns at measuring. */
#pragma once

#include "base/fs.h"
#include "run/session.h"

/* Waits until nobody else measures on the session's CPUs. The turn lasts until *turn is closed. */
bool turn_take(const Session *session, const char *experiment, Fd *turn, GError **err);
