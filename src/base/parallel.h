/* Independent steps, side by side. */
#pragma once

#include <glib.h>

/* Calls `step` with each item and the data, on up to so many threads, and waits for all. */
void parallel_each(const GPtrArray *items, GFunc step, void *data, int threads);
