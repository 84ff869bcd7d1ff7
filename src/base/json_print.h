/* Writes JSON. */
#pragma once

#include "base/json.h"

typedef enum { JSON_COMPACT = 0, JSON_INDENT = 1, JSON_SORTED = 2 } JsonStyle;

/* NULL prints as null. */
void json_print_text(GString *out, const char *text);
void json_print_to(GString *out, const cJSON *node, JsonStyle style);
/* Indented, as a value that lies this deep in another. */
void json_print_nested(GString *out, const cJSON *node, int depth);
char *json_print(const cJSON *node, JsonStyle style);
/* Indented, with a final newline, and atomic. */
bool json_write_file(const char *path, const cJSON *node, JsonStyle style, GError **err);
bool json_equal(const cJSON *a, const cJSON *b);
