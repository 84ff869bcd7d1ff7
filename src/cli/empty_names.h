/* An empty name is what a script's unset variable leaves, and must not stand for everything. */
#pragma once

#include "cli/command.h"

/* Fails if a command that removes or changes entries is not told which. `words` are its own. */
bool refuse_empty_names(const Invocation *call, char **words, GError **err);
