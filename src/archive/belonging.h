/* Which of the files in an entry's or a repo's folder belong in an archive. */
#pragma once

#include "store/repo.h"

/* Keys and the like do not. `name` is from the repo's top. */
bool belongs_in_entry(const Repo *repo, const char *name);

typedef struct Belonging Belonging;

/* For a whole repo, which may be a user's project with much else in it. */
Belonging *belonging_new(const Repo *repo);
void belonging_free(Belonging *belonging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Belonging, belonging_free)
/* Beside the entries of a git project, only what git tracks and sources next to an entry do. */
bool belongs_in_repo(Belonging *belonging, const char *name);
