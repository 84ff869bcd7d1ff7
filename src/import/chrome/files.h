/* Finding Chrome traces, and having the program ckx-chrome turn them into kept events. */
#pragma once

#include "base/fields.h"
#include "base/fs_draft.h"

typedef struct {
    char *path; /* a trace, or a folder of them */
    char *into; /* the folder for their events */
} ChromeRequest;
DECLARE_STRUCT(ChromeRequest, chrome_request)

/* Whether it is a regular file that starts as a trace does, gzipped or not. */
bool chrome_is_trace_file(const char *path);
/* The traces at any depth, as sorted relative paths. What --keep stored is left out. */
GPtrArray *chrome_files_in(const char *dir, GError **err);
/* An error names a folder's files by their relative paths, and a lone file not at all. */
bool chrome_convert(const char *path, const char *into, GError **err);
/* The same, into a new folder. */
Scratch *chrome_convert_aside(const char *path, GError **err);
