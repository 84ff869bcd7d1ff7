/* Which of the files that match some patterns were written by one run. */
#pragma once

#include "run/workload.h"

typedef struct WrittenFiles WrittenFiles;

/* Before the run. It notes what is there already, so that none of that passes for the run's. */
WrittenFiles *written_files_begin(const Workload *workload, GStrv patterns, int seed);
void written_files_free(WrittenFiles *written);
/* After it, by absolute path. Links are not followed. */
GPtrArray *written_files_list(const WrittenFiles *written);
/* From the run's folder that holds it. The rest of a path could name the user. */
const char *written_file_name(const Workload *workload, const char *path);
