/* The table of commands. Each row is defined beside the code that carries it out. */
#pragma once

#include "cli/command.h"

extern const Command *const commands[]; /* ends with NULL */

const Command *command_named(const char *name);
bool fail_no_command(const char *name, GError **err);
/* The title of the part of the table that starts with this command, or NULL. */
const char *heading_before(const Command *command);
