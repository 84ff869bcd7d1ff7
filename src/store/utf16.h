/* Earlier releases read JSON files in UTF-16. This is the one way from those to UTF-8. */
#pragma once

#include "base/error.h"

/* Whether the whole file is a JSON object in UTF-16. */
bool utf16_is_json(const char *path);
bool utf16_holds_json(const char *bytes, size_t size);
/* Replaces such a file in one step, and leaves any other alone. Only the encoding changes. */
bool utf16_convert(const char *path, GError **err);
