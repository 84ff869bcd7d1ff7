/* The files of a repo that are read, and perhaps rewritten, on their way to being shared. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name, *new_name; /* one is NULL for a file that is added, or is to go */
    GBytes *content;             /* NULL if it is as it was */
    const char *sha256;          /* of the new content, if that had to be known */
    guint64 appended; /* if not 0, the new content is this many last bytes given to `append` */
} Rewritten;

typedef struct {
    const char *const *names; /* from the repo's top; all the files of any recording among them */
    GBytes *(*read)(const char *name, void *data, GError **err);
    /* Called only for a file whose name or content changes, and after it has been read. */
    bool (*write)(const Rewritten *file, void *data, GError **err);
    void *data;
    /* The path of a file that is on disk, so that a large one can be read in pieces; or NULL. */
    char *(*locate)(const char *name, void *data);
    /* Takes such a file's new content, before `write`. Only if a filter changes the user's files.
     */
    bool (*append)(const char *bytes, size_t length, void *data, GError **err);
} FileSet;

/* Its path, if it is a file to be read in pieces. */
char *file_set_locate_large(const FileSet *files, const char *name);

/* For `read`: a large file is mapped. */
GBytes *rewrite_read_file(const char *path, GError **err);

/* MODULE/NAME, for a path inside an entry; else "". */
char *file_entry(const char *name);
/* "MODULE:NAME: FILE", for messages. */
char *file_label(const char *entry, const char *file);
