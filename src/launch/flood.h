/* Keeps a program that prints without end from filling the disk. */
#pragma once

#include "launch/protocol.h"

/* The watch is rare because waking the launcher disturbs the run a little. */
#define FLOOD_WATCH_NS 250000000

/* Judges the files that are the launcher's stdout and stderr. Safe in a signal handler. */
LaunchFlood flood_check(int out, int err);
/* Gives the space back. */
void flood_discard(int fd);
