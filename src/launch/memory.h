/*
 * The most memory that a run's processes hold at once. The kernel keeps the peak of each process
 * but not of their sum, so a tree is sampled, by a thread, which leaves the timing undisturbed.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "launch/protocol.h"

/* Before the launcher is pinned, so that the thread is not. */
void memory_prepare(void);
void memory_begin(pid_t program, MemorySampling sampling);
/* How long until the next look, so far into a run. */
int64_t memory_period_ns(MemorySampling sampling, int64_t elapsed_ns);
/* For the signal handler. */
void memory_look(void);
/* Once the program has ended, and before it is reaped. */
void memory_end(LaunchReply *reply);
