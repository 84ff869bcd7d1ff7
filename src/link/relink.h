/* Making a kept link again, with its code laid out in another way. Nothing is compiled. */
#pragma once

#include <stdint.h>

#include "link/kept.h"

typedef struct Relinker Relinker;

/*
 * Fails, with a clause that says why, unless the link gives the same code as it did when it was
 * kept. `dir` is for its own files. `moved` is {folder: its copy}, for shared libraries that the
 * layouts are to load from the copy.
 */
Relinker *relinker_new(const char *link, const char *dir, const cJSON *moved, GError **err);
void relinker_free(Relinker *relinker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Relinker, relinker_free)

/* Several threads may link other layouts at once. */
bool relinker_link(const Relinker *relinker, uint64_t seed, int layout, const char *output,
                   GError **err);
