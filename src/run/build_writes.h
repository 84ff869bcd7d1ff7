/* Which files each --build wrote, told from listings taken before and after it. */
#pragma once

#include "run/workload.h"

/* {path: a stamp that changes whenever the file does} */
typedef GHashTable Listing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, g_hash_table_unref)

/* Of the folder in which it builds, its own one, and the paths that it names. */
Listing *listing_take(const Workload *workload);
/* {path: SHA-256} of what is new or changed. Intermediate and very large files have their stamp. */
GHashTable *listing_changes(Listing *before, Listing *after);
/* As listing_changes would give it now; NULL if the file is gone. */
char *written_digest(const char *path);

/* An object file, a header, a log: what a build needs, and a run does not. */
bool is_intermediate_file(const char *path);
bool is_object_file(const char *path);
/* What a run can execute or load. */
bool is_code_file(const char *path);
/* Adds the files and folders that the command's words name, as absolute paths. */
void add_named_paths(GStrv *paths, const Workload *workload, const char *command);
