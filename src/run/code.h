/* Which programs and shared libraries, of those that ckx had built, a variant's runs may load. */
#pragma once

#include "deps/env.h"
#include "run/session.h"

typedef struct {
    char *path;         /* with links resolved */
    char *digest;       /* of what it loads */
    const Env *package; /* that installed it; or NULL */
    bool is_library;
} CodeFile;

/* Of CodeFile. A package that all variants share counts only with `all_packages`. */
GPtrArray *code_of(const Session *session, const Workload *workload, bool all_packages);
/* Where the link of a file in the caller's folder is kept, for a build that finds it up to date. */
char *lasting_store_of(const char *path);
