/* The stored results that a command's operands name. */
#pragma once

#include "analysis/question.h"
#include "cli/command.h"

/*
 * Those experiments after --recording, --where and --group, and what the other options ask of
 * them. The caller frees both, even on failure.
 */
bool read_results(const Invocation *call, Table **table, Question **question, GError **err);
/* The same for single runs, of all recordings unless --recording says which. */
Table *read_runs(const Invocation *call, GArray **order, GError **err);
