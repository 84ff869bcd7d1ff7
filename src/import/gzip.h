/* Files that come gzipped, as traces and pyperf's results do. */
#pragma once

#include "base/error.h"

bool gzip_recognise(const char *bytes);
/* Replaces the bytes by what they hold, with a NUL after it. Fails past `limit` bytes. */
bool gzip_unpack(char **bytes, size_t *length, size_t limit, GError **err);
/* At most so many bytes from the start of a file, unpacked if it is gzip. NULL on failure. */
GString *gzip_read_head(const char *path, size_t bytes);
