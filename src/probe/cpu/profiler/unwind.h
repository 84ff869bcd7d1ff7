/*
 * Finding the callers in a copy of a stack, by the tables that exceptions use, so that code needs
 * no frame pointers. libdw's own unwinder parses them again for each frame, which would cost the
 * run too much. x86-64 only.
 */
#pragma once

#include "probe/cpu/profiler/process.h"
#include "probe/cpu/protocol.h"

typedef struct {
    Registers registers;
    const uint8_t *bytes; /* from sp up */
    size_t length;
} StackCopy;

/*
 * Fills `frames` from the innermost, and returns how many there are. One without a module ends a
 * stack whose outer frames are not known.
 */
int unwind(Process *process, const StackCopy *stack, Location *frames, int most);
