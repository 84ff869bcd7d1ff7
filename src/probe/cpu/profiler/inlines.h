/* The functions that a compiler inlined at an address, from the file's debugging information. */
#pragma once

#include "probe/cpu/profiler/module.h"

/*
 * Adds their names, outermost first. Those of the language's own library are left out: the time of
 * std::vector's operator[] is that of the user's loop.
 */
void add_inlined(GPtrArray *names, Module *module, uint64_t address);
