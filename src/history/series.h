/* From one track to its series, and the steps in and between them. */
#pragma once

#include "history/observations.h"

/* `family` is how many series share the rate of false steps. */
void add_track(History *history, const Track *track, double family);
