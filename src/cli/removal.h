/* rm: says what would go, asks, and removes it. */
#pragma once

#include "cli/command.h"

/* The list `removed` gains their CIDs. */
bool ask_and_remove(Invocation *call, GPtrArray *doomed, cJSON *removed, GError **err);
