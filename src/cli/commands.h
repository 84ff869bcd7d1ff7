/* The table of commands. Each Command is defined beside the code that carries it out. */
#pragma once

#include "cli/command.h"

extern const CommandRow commands[]; /* ends with {0} */

/* By its name, or CK's for it. */
const CommandRow *command_find(const char *name, GError **err);
