/*
 * Puts the files of entries through filters, and brings up to date every hash that names a changed
 * file, so that the result passes `ckx check` and replays. It changes nothing itself.
 */
#pragma once

#include "redact/filter.h"

typedef struct {
    const char *name, *new_name;
    GBytes *content;    /* NULL if it is as it was */
    const char *sha256; /* of the new content, if that had to be known */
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
 * could not be searched; `unchanged`, the sources and inputs that a filter found fault with; and
 * `private`, the keys and the like that a recording has kept.
 */
bool rewrite_files(const FileSet *files, TextFilter *const *filters, cJSON *account, GError **err);
/* For `read`: a large file is mapped. */
GBytes *rewrite_read_file(const char *path, GError **err);
