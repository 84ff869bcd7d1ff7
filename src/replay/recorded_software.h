/* Telling a replay's bundle what software its original used, and whether to restore it. */
#pragma once

#include "analysis/question.h"
#include "bundle/bundle.h"

/* Sets bundle->restore. For RESTORE_BOTH it adds the factor `software` to the plan. */
bool recorded_software_take(Bundle *bundle, const Table *original, const char *metric,
                            RestoreMode mode, GError **err);
/* For each environment, all that restoring it installs. Empty if nothing is to be restored. */
GStrv recorded_software_installs(const Bundle *bundle);
/* A sentence that offers --restore, if it was not given and the record has an environment; or NULL.
 */
const char *recorded_software_offer(const Bundle *bundle);
