/* .ckr.json, in which a repo gives its own name and UID. */
#pragma once

#include "base/fields.h"

#define DESCRIPTOR_FILE ".ckr.json"

typedef struct {
    char *uid, *alias, *uoa, *title;
    cJSON *dict; /* what `load repo:NAME` shows */
    cJSON *extra;
} Descriptor;
DECLARE_STRUCT(Descriptor, descriptor)

/* It has nothing set if the folder has none that can be read. */
Descriptor *descriptor_of(const char *dir);
/* Writes one if the folder has none. The UID may be NULL, for a random one. */
bool descriptor_ensure(const char *dir, const char *name, const char *uid, GError **err);
/* For a repo from an archive, which goes by the name that the user chose. */
bool descriptor_rename(const char *dir, const char *name, bool new_uid, GError **err);

/* NULL if it is missing or damaged. Nothing needs it, so only a wrong encoding gets a warning. */
cJSON *read_optional_json(const char *path);
