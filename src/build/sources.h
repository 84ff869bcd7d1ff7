/* The files of a program or package entry, named by their content. */
#pragma once

#include "store/entry.h"

/* A description counts, is copied and is recorded without its secrets. NULL: the file as it is. */
GString *source_as_recorded(const char *name, const char *path);
char *source_hash(const char *name, const char *path, GError **err);
/* {relative path: SHA-256}, without CK's bookkeeping and the leftovers of builds by hand. */
cJSON *sources_digest(const Entry *entry, GError **err);
/* Copies the digested files, and fails if one has changed since. */
bool sources_copy(const char *from, const cJSON *digest, const char *to, GError **err);

/* Adds to a cache key which of the digested files are executable, as their copies will be. */
void key_add_executables(cJSON *key, const Entry *entry, const cJSON *digest);
/*
 * Adds what else decides a compiler's output: its variables, and what -march=native means. The
 * compiler is asked in `trusted`, which no entry or plan has had a say in.
 */
void key_add_compiler_context(cJSON *key, const char *text, GStrv environment, GStrv trusted);
