/* Compiling a program into the build cache, where every variant has a place of its own. */
#pragma once

#include "base/accesses.h"
#include "build/script.h"
#include "table/description.h"

typedef struct {
    const Program *program;
    char *script;
    char *key;
    char *slot, *dir, *work_dir; /* its folder in the cache, the entry's copy there, and its tmp/ */
    GStrv environment;
    bool compiled; /* false if the cache had it */
    bool started;  /* it was begun here, whatever came of it */
    bool fleeting; /* it may hold a secret, so the cache has it only until it is freed */
    CompileResult *compilation; /* once built; NULL if there was nothing to compile */
    Accesses *accesses;         /* likewise: what its compilation used from outside its folder */
} Build;

Build *build_new(const Program *program, const BuildInputs *inputs, GError **err);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* Builds if the cache has nothing current, then copies the entry and its tmp/ to any copy_to. */
bool build_provide(Build *build, const char *copy_to, GError **err);
/* The binary in it; NULL if the build has made none. */
char *build_binary(const Build *build);
