/*
 * A built file that takes on one layout after another. Each is put at the file's own path, so that
 * scripts and the loader find it as they would the original.
 */
#pragma once

#include <stdint.h>

#include "base/json.h"

typedef struct Relinked Relinked;

/* As relinker_new, and links the first layout. The error says why the file can have none. */
Relinked *relinked_new(const char *path, const char *link, const char *dir, const cJSON *moved,
                       uint64_t seed, GError **err);
/* A copy of that file, which takes its layouts from it. */
Relinked *relinked_new_copy(const char *path, const Relinked *model, const char *dir, GError **err);
/* Puts the original back. */
void relinked_free(Relinked *file);
/* The same, from the `dir` of a ckx that was killed. */
void relinked_recover(const char *dir);

/* Whether it has yet to be linked in that layout before it can be placed. */
bool relinked_needs(const Relinked *file, int layout);
/* Several threads may link other layouts at once. */
bool relinked_link(const Relinked *file, int layout, GError **err);
/* Layout 0 is the original. Nothing is done to a file that something else has changed. */
bool relinked_place(Relinked *file, int layout, GError **err);
/* Whether it is still as it was last placed. */
bool relinked_is_intact(const Relinked *file);
