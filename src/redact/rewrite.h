/*
 * Puts the files of entries through filters, and brings up to date every hash that names a changed
 * file, so that the result passes `ckx check` and replays. Private files that an older record swept
 * in are taken out. It changes nothing itself.
 */
#pragma once

#include "redact/filter.h"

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

/*
 * `account` gains the numbers `records_changed`, `sources_changed` and `compressed`, of files that
 * could not be searched; for each filter, the sources and inputs that it found fault with;
 * `left_out`, the private files that were taken out; and `private`, those that a recording keeps.
 */
bool rewrite_files(const FileSet *files, TextFilter *const *filters, cJSON *account, GError **err);
/* For `read`: a large file is mapped. */
GBytes *rewrite_read_file(const char *path, GError **err);
