/* What a file is, for deciding whether a folder that holds it takes it along when it is shared. */
#pragma once

#include "base/error.h"

/* Whether the name, or a folder in it, is one that keys, passwords or `.env` settings have. */
bool name_is_private(const char *name);
/* The same, or the file at `path` holds a private key. */
bool file_is_private(const char *name, const char *path);
/* The same for a file that has these bytes. */
bool content_is_private(const char *name, const char *content, size_t length);
/* By its byte order mark, or else by ASCII at its start. */
bool content_is_utf16(const char *content, size_t length);
/* Code, a script or a build's description, that is not private. */
bool file_is_source(const char *name, const char *path);
/* The list has a space on both sides of every word. */
bool word_is_among(const char *word, const char *list);
