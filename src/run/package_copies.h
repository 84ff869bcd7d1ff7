/* An installed package is shared with other experiments, so its layouts go into a copy of it. */
#pragma once

#include "run/code.h"

/* The file's path in the session's copy. `copies` gains {the package's folder: the copy}. */
char *package_copy_of(const Session *session, const CodeFile *file, cJSON *copies, GError **err);
/* Whether the workload's program would pass the copy of this library by. */
bool package_copy_is_unused(const Session *session, const Workload *workload, const CodeFile *file);
/* Points the workload's variables and command at the copies that there are. */
void package_copies_use(const Session *session, Workload *workload);
