/* The names and paths that tell who made a record, and where, and what stands in for each. */
#pragma once

#include "base/error.h"

typedef struct Secrets Secrets;

/* Knows this machine's names and this user's from the start. */
Secrets *secrets_new(void);
void secrets_free(Secrets *secrets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Secrets, secrets_free)

/* Finds home folders in any text, and in that of a record also hosts, users and machine ids. */
void secrets_learn(Secrets *secrets, const char *text, size_t length, bool is_record);
/* A file has changed, so whatever names it by its hash must follow. */
void secrets_add_hash(Secrets *secrets, const char *before, const char *after);
/* NULL if the text has none. In binary data, each is overwritten by as many bytes. */
GString *secrets_remove(Secrets *secrets, const char *text, size_t length, bool is_record);
