/* Names for functions that stay the same from one build, or one run, to the next. */
#pragma once

/* Both results are interned. */
const char *name_of_symbol(const char *symbol);
/* For a line of a perf map. */
const char *name_of_generated(const char *text);
