/* When memory runs out, the program says so and exits. What it was writing stays a draft. */
#pragma once

#include <stdbool.h>

#define MEMORY_MESSAGE "out of memory"

/* What is printed then, and the exit status. The texts must last; either may be NULL. */
void memory_on_exhaustion(const char *to_stdout, const char *to_stderr, int status);
/* As by `ulimit -v`. */
bool memory_is_limited(void);
