/* Whether two variants write the same file, and so would spoil each other's runs in a duet. */
#pragma once

#include "run/workload.h"

typedef struct SharedFiles SharedFiles;

SharedFiles *shared_files_new(void);
void shared_files_free(SharedFiles *files);

/* These go around one run. The first gives a set, for the files that the run is seen to open. */
GHashTable *shared_files_begin(SharedFiles *files, Workload *workload);
void shared_files_end(SharedFiles *files, const Workload *workload);
bool shared_files_knows(const SharedFiles *files, const Workload *workload);
/* The first that was found, with its way out; or NULL. */
const char *shared_files_clash(const SharedFiles *files);
