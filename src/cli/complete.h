/* Shell completion, from the table of commands and the store. */
#pragma once

#include "cli/command.h"

/* What could follow these words; the last is the one being typed. */
void print_completions(GString *out, char **words);
