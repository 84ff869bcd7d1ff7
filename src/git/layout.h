/* What a path inside a repo is to ckx, and which clashes over such paths settle themselves. */
#pragma once

#include "git/library.h"
#include "store/git_protocol.h"

/* MODULE/NAME for a path inside an entry, else NULL. */
char *layout_entry_of(const char *path);
/* The same for the file MODULE/.cm/alias-a-NAME. */
char *layout_entry_named_by(const char *path);
/* That folder; for any other path, the path itself. */
char *layout_unit(const char *path);
/* What to call a path's unit: MODULE:NAME or the path. NULL for alias files and .ckr.json. */
char *layout_owner(const char *path);
bool layout_is_description(const char *path);
/* Drafts, locks and a program's tmp/. */
bool layout_is_scratch(const char *path);

/* A file as one side has it; the id is zero where there is none. */
typedef struct {
    git_oid id;
    unsigned mode;
} Version;

/*
 * Both sides changed a file. Where both created one entry, module or repo, theirs gives the
 * identity, and tags add up. False for any other difference. *orphan is then our alias file that
 * no longer applies, or NULL.
 */
bool layout_settle(git_repository *git, const char *path, Version base, Version ours,
                   Version theirs, Version *settled, char **orphan);

void change_add(GPtrArray *changes, const char *name, bool was_there, bool is_there);
/* Clashes, as {path: why}. Only the first few are kept. */
void clash_add(cJSON *clashes, const char *path, const char *why);
bool clashes_check(const cJSON *clashes, const char *remedy, GError **err);
