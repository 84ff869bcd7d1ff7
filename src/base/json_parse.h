/* Reads JSON: one pass rewrites what cJSON would mangle, cJSON parses, one walk finishes. */
#pragma once

#include "base/json.h"

/* origin names the text in messages: a path, usually. */
cJSON *json_parse(const char *text, size_t length, const char *origin, GError **err);
/*
 * For text that a reader of its own has bounded and whose numbers it has quoted. Strings are not
 * checked, keys may repeat, and a failure has no message.
 */
cJSON *json_parse_prepared(const char *text, size_t length);
cJSON *json_read_file(const char *path, GError **err);
/* As json_read_file, but anything other than an object is an error. */
cJSON *json_read_object(const char *path, GError **err);
