/* Which differences between two variants are the compiler's business. */
#pragma once

#include "run/workload.h"

/* The words of a command, split at blanks and operators, with quotes dropped. */
GStrv command_words(const char *command);
/* Whether it is a compiler's name or flag, or the start of CFLAGS=... and the like. */
bool is_toolchain_word(const char *word);
bool is_compiler_name(const char *word);
/* CC, CFLAGS, LDFLAGS and so on. */
bool is_toolchain_variable(const char *name);
/* Equal for variants that differ only in the compiler, or in flags that leave the work as it is.
 * NULL if nothing is built. */
char *work_apart_from_toolchain(const Workload *workload);
