/* What differs between a repo's entries and its last commit. */
#pragma once

#include "git/clone.h"

typedef struct {
    GPtrArray *paths;   /* those that a commit would take, whether changed, added or removed */
    GPtrArray *summary; /* a Change for each entry */
    cJSON *left_out;    /* {name: why} */
} Changes;

Changes *changes_find(const Clone *clone, GError **err);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)
