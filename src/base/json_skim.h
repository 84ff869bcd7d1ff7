/* Takes a few members from a JSON object without building the rest. */
#pragma once

#include "base/json.h"

/*
 * An object with at least these members of the text's, found quickly. The text has a NUL after it.
 * NULL says only that json_parse must decide.
 */
cJSON *json_skim(const char *text, size_t length, const char *const *keys, const char *origin);
