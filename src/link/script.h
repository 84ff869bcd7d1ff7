/* A code layout, as a linker script that moves each input's code and changes no instruction. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The objects and archive members in what `ld -t -t` printed, as patterns for a script. */
GStrv layout_inputs(const char *trace);
/*
 * Layouts count from 1, and each four in a row start the code at all four places in a cache line.
 * The seed decides the order of those places, the order of the inputs, and the gaps between them.
 */
char *layout_script(GStrv inputs, uint64_t seed, int layout);
