/* A ckx repo whose folder is the top of a git working tree. */
#pragma once

#include "git/library.h"
#include "store/repo.h"

typedef struct {
    const Repo *repo;
    git_repository *git;
    char *branch;        /* the one that is checked out */
    char *remote;        /* the remote's name, whether or not it exists yet */
    char *remote_branch; /* the branch there that this one follows */
    Fd lock;             /* -1 if it was opened only to be read */
} Clone;

typedef enum { CLONE_READ, CLONE_WRITE, CLONE_CREATE } CloneAccess;

/*
 * To write, waits for any other ckx, and clears up after one that was killed. CLONE_CREATE also
 * puts a plain folder under git.
 */
Clone *clone_open(const Repo *repo, CloneAccess access, GError **err);
void clone_free(Clone *clone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Clone, clone_free)

/* A file of ckx's own inside .git. */
char *clone_private_path(const Clone *clone, const char *name);
/* NULL if there is no remote. */
char *clone_url(const Clone *clone);
char *clone_tracking_name(const Clone *clone);
char *clone_fetch_refspec(const Clone *clone);
git_oid clone_head(const Clone *clone);
/* The remote's branch, as last seen. */
git_oid clone_upstream(const Clone *clone);
/* Chooses the branch to follow, now that the remote's are known, and notes it in git's settings. */
bool clone_follow(Clone *clone, GError **err);
/* Fails if the branch is no longer at `from`. */
bool clone_move_head(const Clone *clone, const git_oid *from, const git_oid *to, const char *why,
                     GError **err);
git_index *clone_index(const Clone *clone, GError **err);
/* `role` is AUTHOR or COMMITTER. With no user.name, the login's name stands in. */
git_signature *clone_signature(const Clone *clone, const char *role, GError **err);
