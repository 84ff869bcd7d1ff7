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
