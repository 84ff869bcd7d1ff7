/*
 * %secret:NAME% stands for a secret in plans and records, and the launcher puts the value in its
 * place. It needs no quoting in a shell or in JSON. src/secret finds the secrets.
 */
#pragma once

#include "base/json.h"

#define PLACEHOLDER_START "%secret:"
/* For one that nothing will need again. */
#define PLACEHOLDER_NAMELESS "%secret%"

char *placeholder_new(const char *name);
/* Of the placeholder, of either kind, that these bytes start with; or 0. */
size_t placeholder_length(const char *text, size_t length);
/* Adds to the object `names` a key for each name that the text, or the JSON, has. */
void placeholders_list(const char *text, cJSON *names);
void placeholders_list_json(const cJSON *node, cJSON *names);

/* For the life of the process. Only the main thread may call it. */
void placeholder_set(const char *name, const char *value);
/* What was set, or else the variable of that name unless it is empty; or NULL. */
const char *placeholder_value(const char *name);
/* Fails with how to supply those of the object's keys that have no value. */
bool placeholders_check(const cJSON *names, GError **err);
/* In shell text each value is quoted as its place needs. One with no value stays as it is. */
char *placeholders_fill(const char *text, bool is_shell);
