/*
 * An older record may keep keys and .env files that came with a folder, an entry or a revision.
 * This works out the record as it would be made today, where they are only named.
 */
#pragma once

#include "redact/rewrite.h"

typedef struct Swept Swept;

/* `left_out` gains a label for each file that goes. */
Swept *swept_new(const FileSet *files, cJSON *left_out);
void swept_free(Swept *swept);

/* For each header, which it changes if need be; and then once. */
bool swept_take_header(Swept *swept, const char *name, cJSON *header, GError **err);
bool swept_finish(Swept *swept, GError **err);

/* Afterwards: the content of a file that is changed or new, or NULL. */
GBytes *swept_content(const Swept *swept, const char *name);
bool swept_drops(const Swept *swept, const char *name);
/* The names of the new files. */
const GPtrArray *swept_additions(const Swept *swept);
