/*
 * A link that a build made, kept so that it can be made again. A store is a folder of them, each
 * named after its output, with the linker's command and copies of its inputs.
 */
#pragma once

#include "base/fields.h"

/* Of a store that lies beside a build or an installation. */
#define LINKS_DIR "ckx-links"
#define LINK_STORE_VARIABLE "CKX_LINKS"

typedef struct {
    GStrv argv; /* the linker first, with response files expanded and without the output */
    GStrv environment;
    char *cwd;
    gint64 size; /* of the output */
} KeptLink;
DECLARE_STRUCT(KeptLink, kept_link)

/* The environment for a build whose links go into the store. */
GStrv links_watch(const char *const *environment, const char *store);

/* The folder of the link that made this file, perhaps since copied or stripped; or NULL. */
char *links_find(const char *store, const char *file);
/* Copies a link's folder into a store, and returns the copy. */
char *links_add(const char *store, const char *link, GError **err);
/* What a store calls the link that made this file; NULL unless the file is linked code. */
char *link_name(const char *file);

KeptLink *link_load(const char *link, GError **err);
bool link_save(const char *link, const KeptLink *kept, GError **err);
/* A digest of the code in its inputs that no layout can move; NULL if there is none. */
char *link_pinned_code(const char *link);
/* Where a link's folder has its copy of this absolute path. */
char *link_copy_of(const char *link, const char *path);
