/* What the operands of any command name: whole CIDs, bare names, and CK's --data_uoa and the like.
 */
#pragma once

#include "cli/command.h"

/*
 * Brings the operands to the form that commands read. Fails if there are too few or too many, or
 * if a command that removes or changes entries is not told which. `words` are the command's own.
 */
bool settle_operands(Invocation *call, const NameGuard *guard, char **words, GError **err);
/* Adds what the first operand may have meant to an error that says it was not found. */
void explain_not_found(const Invocation *call, GError **err);
