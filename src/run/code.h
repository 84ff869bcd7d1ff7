/* Which programs and shared libraries, of those that ckx had built, a variant's runs may load. */
#pragma once

#include "deps/env.h"
#include "run/session.h"

typedef struct {
    char *path;         /* with links resolved */
    char *digest;       /* of what it loads */
    const Env *package; /* that installed it; or NULL */
    bool is_library;
    bool is_inspected; /* the command reads the file itself, as `size` does */
} CodeFile;

/*
 * Of CodeFile. A package that all variants share counts only with `all_packages`. The rest that
 * looks like code goes into the workload's `unnamed_code`. `loaded` is a table from text to cJSON,
 * in which variants share what the loader has said.
 */
GPtrArray *code_of(const Session *session, Workload *workload, bool all_packages,
                   GHashTable *loaded);
/* The digest as a record may have it. */
const char *shown_digest(const Workload *workload, const char *digest);
/* Where the link of a file in the caller's folder is kept, for a build that finds it up to date. */
char *lasting_store_of(const char *path);
