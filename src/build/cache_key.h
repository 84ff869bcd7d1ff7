/* All that decides a build or an installation. The hash of its JSON names the result's folder. */
#pragma once

#include "base/fields.h"
#include "store/entry.h"

typedef struct {
    const char *package; /* these four are an installation's */
    const cJSON *options;
    GStrv variations;
    cJSON *deps;

    const cJSON *sources, *dependencies;
    GStrv executable;
    cJSON *borrowed;  /* {folder: digest} */
    cJSON *inherited; /* {variable: NAME=VALUE} */
    char *expanded;
    cJSON *compiler; /* {variable or flag: what it stands for} */
} CacheKey;
DECLARE_STRUCT(CacheKey, cache_key)

/* Adds which of the digested files are executable, as their copies will be. */
void key_add_executables(CacheKey *key, const Entry *entry, const cJSON *digest);
/* Adds what make and configure scripts take from the user's shell. */
void key_add_inherited(CacheKey *key, GStrv environment);
/*
 * Adds what else decides a compiler's output: its variables, and what -march=native means. The
 * compiler is asked in `trusted`, which no entry or plan has had a say in.
 */
void key_add_compiler_context(CacheKey *key, const char *text, GStrv environment, GStrv trusted);
