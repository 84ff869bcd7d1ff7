/* From an address in a file to the functions there. */
#pragma once

#include "probe/cpu/profiler/module.h"

/* Interned names, outermost first: a symbol or the module's label, and what was inlined in it. */
const GPtrArray *functions_at(Module *module, uint64_t address);
