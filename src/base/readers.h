/* What a process makes of the files that it reads, by its name. Untracked data stays private by it.
 */
#pragma once

#include <stdbool.h>

/* It would take a script as it takes any other file. */
bool reads_only_data(const char *process);
/* It runs or compiles such a file. */
bool reads_as_code(const char *process, const char *path);
/* It runs its first operand. */
bool is_interpreter(const char *process);
/* The name may have a target before it and a version after it, as x86_64-linux-gnu-gcc-12 has. */
bool is_compiler(const char *process);
