/* Compiling a program into the build cache, where every variant has a place of its own. */
#pragma once

#include "build/program.h"

/* What the dependencies and the plan bring to a build. */
typedef struct {
    GStrv environment;
    GStrv trusted_environment; /* with the dependencies' variables only */
    const char *caller_dir;
    GStrv include_flags, link_flags;
    const cJSON *identities; /* changes whenever a dependency does */
    const char *flags, *lflags;
} BuildInputs;

typedef struct {
    const Program *program;
    char *script;
    char *key;
    GStrv environment;
    bool compiled; /* false if the cache had it */
    cJSON *facts;  /* CK's `compile` characteristics, once built */
} Build;

Build *build_new(const Program *program, const BuildInputs *inputs, GError **err);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* Builds if the cache has nothing current, then copies the entry and its tmp/ to copy_to, if given.
 */
bool build_provide(Build *build, const char *copy_to, GError **err);
/* The cached copy of the entry. */
char *build_dir(const Build *build);
