/* The files outside an entry that a build read, stamped so that a change to any is noticed. */
#pragma once

#include "base/json.h"

typedef struct {
    cJSON *stamps;
    const char *cwd; /* where relative paths start */
    const char *own; /* files under this folder are covered by the cache key instead */
    gint64 started;  /* real time; a file that changed since may have been read before it did */
} Inputs;

void inputs_add(const Inputs *inputs, const char *path);
/* Adds the files in a list that a compiler (as a make rule) or a linker (one to a line) wrote. */
void inputs_add_list(const Inputs *inputs, const char *list_path, bool make_rule);
