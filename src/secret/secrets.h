/* The secrets of this process: the caller's own, and those of what it runs. */
#pragma once

#include "base/placeholders.h"
#include "secret/documents.h"

/* It knows the caller's variables from the start. */
Concealer *secrets(void);
/* As conceal_members, with these secrets. */
bool conceal_struct(const StructType *type, void *object);

/*
 * Moves those of the variables that only supply what `record` has a placeholder for from
 * `variables` into the environment. Only its keys that start with `prefix` are variables.
 */
void secrets_take_supplied(cJSON *variables, const char *prefix, const cJSON *record);
/* From now on, the value that was supplied for this name is kept out of whatever is recorded. */
void secrets_expect(const char *name);
/* The same for each of the object's keys, and then as placeholders_check. */
bool secrets_require(const cJSON *names, GError **err);

/* {name: value} for those of the names that have one, to give to another ckx in secrets_receive. */
cJSON *secrets_to_send(const cJSON *names);
void secrets_receive(const cJSON *values);

/* An entry's meta.json as a record keeps it; NULL if that is the file as it is. */
GString *secrets_conceal_description(const char *path);
/* A run's output as a record keeps it; NULL if that is the file as it is, or it is too large. */
GString *secrets_conceal_output(const char *path, size_t limit);
/* For a log that stays behind. Any thread may call it. */
void secrets_clean_log(const char *path);
