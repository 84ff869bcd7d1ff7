/* An installed package is shared with other experiments, so its layouts go into a copy of it. */
#pragma once

#include "run/code.h"

/* The file's path in the session's copy. Fails if the variant would load the original anyway. */
char *package_copy_of(const Session *session, const Workload *workload, const CodeFile *file,
                      GError **err);
/* Points the workload's variables and command at the copies that there are. */
void package_copies_use(const Session *session, Workload *workload);
