/* rm: says what would go, asks, and removes it. */
#pragma once

#include "cli/command.h"

bool ask_and_remove(Invocation *call, GPtrArray *doomed, GError **err);
