/* Filtering one of the user's files that is too large to be held in memory. */
#pragma once

#include "redact/file_set.h"
#include "redact/filter.h"

typedef struct {
    const char *path;
    FileRole role;
} LargeFile;

/* Its first bytes. */
GBytes *pieces_start(LargeFile file, GError **err);
bool pieces_learn(LargeFile file, TextFilter *const *filters, GError **err);
bool pieces_find(LargeFile file, TextFilter *filter, bool *found, GError **err);

typedef struct {
    char *old_sum, *new_sum; /* NULL if nothing changes */
    guint64 length;
} PiecesChange;

/* If the filters change anything, the whole new content goes to the set's `append`. */
bool pieces_apply(LargeFile file, TextFilter *const *filters, const FileSet *files,
                  PiecesChange *change, GError **err);
