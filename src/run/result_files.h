/* The files that a run writes to --results. What was there before it is left alone, and unread. */
#pragma once

#include "import/importer.h"
#include "run/workload.h"

/* Just before the run. */
void result_files_note(Workload *workload);
/* Reads what has been written since. Fails if nothing has. */
bool result_files_read(const Workload *workload, Importer *importer, GError **err);
