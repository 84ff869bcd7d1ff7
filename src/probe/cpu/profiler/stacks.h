/* The samples of one run, added up by stack. */
#pragma once

#include "probe/cpu/profiler/unwind.h"

typedef struct {
    GHashTable *weights; /* GBytes of Location, innermost first -> nanoseconds */
    time_t began;
    double samples, seconds;
} Stacks;

Stacks *stacks_new(void);
void stacks_free(Stacks *stacks);
/* A sample in no known code is left out. */
void stacks_add(Stacks *stacks, Process *process, const StackCopy *stack, uint64_t weight_ns);
/* Names the frames, and writes the file that record/profile.h describes. */
bool stacks_write(Stacks *stacks, const char *sampler, const char *dir, GError **err);
