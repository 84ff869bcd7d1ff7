/* The files of a repo that are read, and perhaps rewritten, on their way to being shared. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name, *new_name; /* one is NULL for a file that is added, or is to go */
    GBytes *content;             /* NULL if it is as it was */
    const char *sha256;          /* of the new content, if that had to be known */
} Rewritten;

typedef struct {
    const char *const *names; /* from the repo's top; all the files of any recording among them */
    GBytes *(*read)(const char *name, void *data, GError **err);
    /* Called only for a file whose name or content changes, and after it has been read. */
    bool (*write)(const Rewritten *file, void *data, GError **err);
    void *data;
} FileSet;

/* For `read`: a large file is mapped. */
GBytes *rewrite_read_file(const char *path, GError **err);

/* MODULE/NAME, for a path inside an entry; else "". */
char *file_entry(const char *name);
/* "MODULE:NAME: FILE", for messages. */
char *file_label(const char *entry, const char *file);
