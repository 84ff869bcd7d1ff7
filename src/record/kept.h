/*
 * The files that an experiment keeps, as sources/SHA256. Nothing writes to one once it has its
 * name, so the experiments of a repo share a large one through hard links.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Beyond this, a file is worth a search for its twin, and is never read whole. */
#define LARGE_FILE_BYTES ((off_t)4 << 20)

/*
 * Keeps a file in the folder of an entry, which is a draft. With a `repo_dir`, a large one may
 * become a link to its twin there, or to `path` itself if that `is_kept` by another record.
 */
bool kept_add(const char *entry_dir, const char *repo_dir, const char *path, bool is_kept,
              const char *sha256, GError **err);
/* Makes each large file that an entry's draft keeps a link to its twin in the repo, if it has one.
 */
void kept_share(const char *entry_dir, const char *repo_dir);
/* Whether they are plain files with the same bytes and execute bit. */
bool files_are_twins(const char *one, const char *other);
