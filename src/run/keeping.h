/* --keep: putting the files that one run wrote with its trace. */
#pragma once

#include "run/written_files.h"

/* What is left out is warned of, once for each reason. */
bool keeping_collect(const Workload *workload, const WrittenFiles *watched, const char *trace_dir,
                     GError **err);
