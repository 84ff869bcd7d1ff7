/* libgit2 as the rest of ckx-git uses it, and the user's own git for what libgit2 cannot do. */
#pragma once

#include <git2.h>
#include <git2/sys/commit.h>

#include "base/fields.h"
#include "base/fs.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_indexer, git_indexer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb, git_odb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_packbuilder, git_packbuilder_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reflog, git_reflog_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_remote, git_remote_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_revwalk, git_revwalk_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_status_list, git_status_list_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_buf, git_buf_dispose)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_strarray, git_strarray_dispose)

#define SHORT_ID_LENGTH 10

void library_start(void);
/* Whether a libgit2 call succeeded; if not, the error is "cannot WHAT: libgit2's reason". */
bool library_ok(int code, const char *what, GError **err);
/* The same for a call that makes the commit `id`. */
bool commit_was_written(int code, git_repository *git, const git_oid *id, const char *what,
                        GError **err);
/* The repository whose top folder this is. The error says why git would open it, if it would. */
git_repository *repository_open(const char *dir, GError **err);

/* NULL if the key is not set. */
char *config_text(git_repository *git, const char *key);
bool config_set(git_repository *git, const char *key, const char *value, GError **err);
/* Zero if there is no such reference, as before the first commit. */
git_oid id_of_reference(git_repository *git, const char *name);
/* NULL for a zero id. */
char *id_text(const git_oid *id);
/* For a zero id, the empty tree. */
git_tree *tree_of_commit(git_repository *git, const git_oid *commit, GError **err);
bool tree_has(git_tree *tree, const char *path);
git_diff *trees_compare(git_repository *git, git_tree *from, git_tree *to, GError **err);
/* A name that a tree may hold without leading out of its folder or into .git. */
bool path_is_tame(const char *path);
/* Writes a file or link as the tree has it, making its folders. The path must be new. */
bool blob_write(git_repository *git, const git_oid *id, unsigned mode, const char *path,
                GError **err);

bool user_git_exists(void);
/* What `git ARGUMENTS` prints, trimmed. It runs no hook. NULL on failure, with git's words. */
char *user_git(const char *dir, const char *const *arguments, GError **err);
