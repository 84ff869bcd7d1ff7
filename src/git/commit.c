#include "git/commit.h"

#include <sys/stat.h>

#include "base/fs_tree.h"
#include "store/git_protocol.h"

#define SUBJECT_NAMES 3

static char *compose_message(const GPtrArray *summary)
{
    GString *message = g_string_new("Update");
    int count = (int)summary->len, named = 0;

    LIST_EACH (const Change, item, count <= SUBJECT_NAMES ? summary : NULL)
        g_string_append_printf(message, "%s %s", named++ ? "," : "", item->name);
    if (count > SUBJECT_NAMES)
        g_string_append_printf(message, " %d entries and files", count);
    g_string_append(message, count ? "\n\n" : " the repo's own files\n");
    LIST_EACH (const Change, item, summary)
        g_string_append_printf(message, "%s %s\n", change_state_names[item->state], item->name);
    return g_string_free(message, false);
}

/* The path goes into the user's index, and from there into `files`, which becomes the commit. */
static bool stage(const Clone *clone, git_index *index, git_index *files, const char *path,
                  GError **err)
{
    g_autofree char *place = fs_join(clone->repo->path, path);
    g_autofree char *what = g_strconcat("commit ", path, NULL);
    struct stat status;

    if (lstat(place, &status) != 0 || S_ISDIR(status.st_mode))
        return library_ok(git_index_remove_bypath(index, path), what, err) &&
               library_ok(git_index_remove_bypath(files, path), what, err);
    return library_ok(git_index_add_bypath(index, path), what, err) &&
           library_ok(git_index_add(files, git_index_get_bypath(index, path, 0)), what, err);
}

/* A commit can add thousands of objects, so they are synced together rather than one by one. */
static bool write_objects(const Clone *clone, git_index *index, git_tree *before,
                          const Changes *changes, git_oid *tree, GError **err)
{
    g_autofree char *objects = fs_join(git_repository_commondir(clone->git), "objects");
    g_autoptr(git_index) files = NULL;
    bool written = library_ok(git_index_new(&files), "commit", err) &&
                   library_ok(git_index_read_tree(files, before), "commit", err);

    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 0);
    for (guint i = 0; written && i < changes->paths->len; i++)
        written = stage(clone, index, files, changes->paths->pdata[i], err);
    written =
        written && library_ok(git_index_write_tree_to(tree, files, clone->git), "commit", err);
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    return written && fs_sync_tree(objects, err);
}

bool changes_commit(const Clone *clone, const Changes *changes, const char *message,
                    git_oid *commit, GError **err)
{
    const char *what = "commit";
    git_oid head = clone_head(clone), tree_id;
    g_autoptr(git_index) index = clone_index(clone, err);
    g_autoptr(git_tree) before = index ? tree_of_commit(clone->git, &head, err) : NULL;

    *commit = (git_oid){0};
    if (!before || !write_objects(clone, index, before, changes, &tree_id, err) ||
        !library_ok(git_index_write(index), what, err))
        return false;
    if (git_oid_equal(&tree_id, git_tree_id(before)))
        return true;

    g_autofree char *composed = compose_message(changes->summary);
    g_autoptr(git_signature) author = clone_signature(clone, "AUTHOR", err);
    g_autoptr(git_signature) committer = author ? clone_signature(clone, "COMMITTER", err) : NULL;
    g_auto(git_buf) text = {0};
    return committer &&
           library_ok(git_message_prettify(&text, message ? message : composed, false, '#'), what,
                      err) &&
           commit_was_written(git_commit_create_from_ids(
                                  commit, clone->git, NULL, author, committer, NULL, text.ptr,
                                  &tree_id, !git_oid_is_zero(&head), (const git_oid *[]){&head}),
                              clone->git, commit, what, err) &&
           clone_move_head(clone, &head, commit, "ckx commit", err);
}
