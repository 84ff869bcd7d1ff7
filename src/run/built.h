/* What a --build wrote, told from listings before and after it, and which of that a run may use. */
#pragma once

#include "run/workload.h"

#define MOST_BYTES_SEARCHED ((size_t)64 << 20)

/* {path: a stamp that changes whenever the file does} */
typedef GHashTable Listing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, g_hash_table_unref)

/* Of the folder in which it builds, its own one, and the paths that it names. */
Listing *listing_take(const Workload *workload);
/* {path: SHA-256} of what is new or changed. Intermediate and very large files have their stamp. */
GHashTable *listing_changes(Listing *before, Listing *after);
/* As listing_changes would give it now; NULL if the file is gone. */
char *written_digest(const char *path);

bool is_object_file(const char *path);
bool is_shared_library(const char *path);
/* What a run can execute or load. */
bool is_code_file(const char *path);

/* What is known of one variant once all are built. Paths are sorted. */
typedef struct {
    const Workload *workload;
    const char *own_dir;
    char *build, *command;
    GStrv words;        /* of the build */
    cJSON *variables;   /* that the plan sets */
    GStrv reach;        /* the files that the run names, or names through scripts */
    GPtrArray *written; /* by its build */
    GPtrArray *spoilt;  /* those that a later build changed or removed, intermediates apart */
    GPtrArray *kept;    /* the rest of them, intermediates apart */
} Built;

Built *built_new(const Workload *workload);
void built_free(void *data);
/* Of a file as its build left it, or NULL if that did not write it. */
const char *built_digest(const Built *built, const char *path);
/* Whether the path is in the variant's own folder. */
bool built_owns(const Built *built, const char *path);
bool built_reaches(const Built *built, const char *path);
bool built_runs_own_code(const Built *built);
/* Whether the run may execute or read this file of the shared folder. */
bool built_may_use(const Built *built, const char *path);
/* A variable that only the run reads makes no other build. */
bool build_reads(const Workload *workload, const char *build, const char *variable);
/* Whether the name stands there whole, and not as a part of another. */
bool text_has_name(const char *text, size_t length, const char *name);
bool file_has_name(const char *path, const char *name);
