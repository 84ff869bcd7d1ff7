/* The files that --keep stored of each run. They lie among its trace's, under names of this file's.
 */
#pragma once

#include "table/table.h"

/* For a relative path. NULL if that would be too long for a name. */
char *run_file_stored_name(const char *path);
/* Whether a path among the traces is that of such a file. */
bool run_file_is_stored_at(const char *path);
/* Copies a run's files into a folder, under their own names, which `copied` gains. */
bool run_files_copy(const char *entry_dir, const Row *row, const char *to, GPtrArray *copied,
                    GError **err);
