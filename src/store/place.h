/* Where an entry goes, and its name there. Names change only under the repo's lock. */
#pragma once

#include "base/fs_draft.h"
#include "store/entry.h"

typedef GArray RepoLocks;
/* Takes them in an order that is the same in every process. */
RepoLocks *repos_lock(const Repo *const *repos, guint count, GError **err);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RepoLocks, g_array_unref)
#define repo_lock(repo, err) repos_lock((const Repo *[]){repo}, 1, err)
/* Fails if another process has moved or removed it. That holds for as long as the repo's lock. */
bool entry_check_present(const Entry *entry, GError **err);

char *module_dir(const Entry *entry);
/* On the entry's disk. */
Scratch *scratch_beside(const Entry *entry, GError **err);
bool entry_check_changeable(const Entry *entry, GError **err);

/* What `to` leaves out stays as it is, except that nothing goes to the built-in repo. */
Cid *place_destination(const Entry *entry, const Cid *to);
/* An entry that is not there yet, with a new UID. */
Entry *place_choose(const Store *store, const Cid *cid, GError **err);
/* The entry at `moving_from` may have its UID. */
bool place_check_free(const Entry *place, const char *moving_from, GError **err);
/* Writes the alias files. They go first: one that points nowhere is harmless. */
bool place_name(const Entry *place, GError **err);
/* Removes the alias files, unless the folder is there. */
void place_forget_name(const Entry *place);
