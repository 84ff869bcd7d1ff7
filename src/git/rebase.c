#include "git/rebase.h"

#include <string.h>

#include "base/shell.h"
#include "git/layout.h"

typedef struct {
    git_repository *git;
    git_tree *base, *theirs;
    git_index *merged;
    GPtrArray *orphans;
    cJSON *clashes;
} Merge;

static Version version_in(git_tree *tree, const char *path)
{
    g_autoptr(git_tree_entry) entry = NULL;

    if (git_tree_entry_bypath(&entry, tree, path) != 0 ||
        git_tree_entry_type(entry) == GIT_OBJECT_TREE)
        return (Version){0};
    return (Version){*git_tree_entry_id(entry), git_tree_entry_filemode(entry)};
}

/* The index would quietly let a file replace a folder, or a folder a file. */
static bool place_is_free(git_index *index, const char *path)
{
    g_autofree char *part = g_strconcat(path, "/", NULL);

    if (git_index_find_prefix(NULL, index, part) == 0)
        return false;
    part[strlen(path)] = '\0';
    for (char *slash; (slash = strrchr(part, '/'));) {
        *slash = '\0';
        if (git_index_get_bypath(index, part, 0))
            return false;
    }
    return true;
}

static bool merge_change(Merge *merge, const git_diff_delta *delta, GError **err)
{
    const char *path = delta->new_file.path;
    Version base = {delta->old_file.id, delta->old_file.mode};
    Version ours = {delta->new_file.id, delta->new_file.mode}, chosen = ours;
    Version theirs = version_in(merge->theirs, path);
    char *orphan = NULL;

    if (!git_oid_equal(&theirs.id, &base.id) &&
        !layout_settle(merge->git, path, base, ours, theirs, &chosen, &orphan)) {
        clash_add(merge->clashes, path, "was changed both here and on the remote");
        return true;
    }
    if (orphan)
        g_ptr_array_add(merge->orphans, orphan);
    if (git_oid_is_zero(&chosen.id))
        return library_ok(git_index_remove_bypath(merge->merged, path), "rebase", err);
    if (!place_is_free(merge->merged, path)) {
        clash_add(merge->clashes, path, "is a file on one side and a folder on the other");
        return true;
    }

    git_index_entry entry = {.path = path, .id = chosen.id, .mode = chosen.mode};
    return library_ok(git_index_add(merge->merged, &entry), "rebase", err);
}

/* Files that one side added to an entry which the other removed would belong to nothing. */
static void check_removed_entries(Merge *merge, git_diff *diff, const char *why)
{
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        const char *path = delta->old_file.path;
        if (delta->status != GIT_DELTA_DELETED || !layout_is_description(path))
            continue;

        g_autofree char *entry = layout_entry_of(path), *prefix = g_strconcat(entry, "/", NULL);
        if (git_index_find_prefix(NULL, merge->merged, prefix) == 0)
            clash_add(merge->clashes, entry, why);
    }
}

static bool merge_all(Merge *merge, git_tree *ours, git_oid *result, GError **err)
{
    g_autoptr(git_diff) mine = trees_compare(merge->git, merge->base, ours, err);
    g_autoptr(git_diff) other =
        mine ? trees_compare(merge->git, merge->base, merge->theirs, err) : NULL;

    if (!other || !library_ok(git_index_read_tree(merge->merged, merge->theirs), "rebase", err))
        return false;
    /* Removals go first, since they may make room. */
    for (int removing = 1; removing >= 0; removing--) {
        for (size_t i = 0; i < git_diff_num_deltas(mine); i++) {
            const git_diff_delta *delta = git_diff_get_delta(mine, i);
            if ((delta->status == GIT_DELTA_DELETED) == removing &&
                !merge_change(merge, delta, err))
                return false;
        }
    }
    for (guint i = 0; i < merge->orphans->len; i++) {
        if (!version_in(merge->theirs, merge->orphans->pdata[i]).mode)
            git_index_remove_bypath(merge->merged, merge->orphans->pdata[i]);
    }
    check_removed_entries(merge, mine, "was removed here, and added to on the remote");
    check_removed_entries(merge, other, "was removed on the remote, and added to here");
    return library_ok(git_index_write_tree_to(result, merge->merged, merge->git), "rebase", err);
}

/*
 * Each copy is the remote's files plus all that changed here up to that commit. Only the last
 * one's clashes count, so a clash that a later commit takes back is none.
 */
static bool copy_commit(const Clone *clone, Merge merge, git_commit *commit, git_oid *tip,
                        GError **err)
{
    g_autoptr(GPtrArray) orphans = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(git_tree) ours = tree_of_commit(clone->git, git_commit_id(commit), err);
    g_autoptr(git_tree) before = ours ? tree_of_commit(clone->git, tip, err) : NULL;
    git_oid tree, parent = *tip;

    merge.orphans = orphans;
    if (!before || !merge_all(&merge, ours, &tree, err))
        return false;
    if (git_oid_equal(&tree, git_tree_id(before)))
        return true;

    g_autoptr(git_signature) committer = clone_signature(clone, "COMMITTER", err);
    return committer && commit_was_written(git_commit_create_from_ids(
                                               tip, clone->git, NULL, git_commit_author(commit),
                                               committer, git_commit_message_encoding(commit),
                                               git_commit_message_raw(commit), &tree, 1,
                                               (const git_oid *[]){&parent}),
                                           clone->git, tip, "rebase", err);
}

bool rebase_commits(const Clone *clone, const GArray *unpushed, const git_oid *upstream,
                    git_oid *tip, GError **err)
{
    g_autofree char *dir = shell_quote(clone->repo->path);
    g_autofree char *remedy = g_strdup_printf(
        "Undo or move your change (`ckx mv` renames an entry) and commit, or merge by hand with "
        "`git -C %s pull --rebase`.",
        dir);
    g_autoptr(git_tree) theirs = tree_of_commit(clone->git, upstream, err), base = NULL;
    g_autoptr(git_index) merged = NULL;

    *tip = *upstream;
    if (!theirs || !library_ok(git_index_new(&merged), "rebase", err))
        return false;
    for (guint i = 0; i < unpushed->len; i++) {
        const git_oid *id = &g_array_index(unpushed, git_oid, i);
        g_autoptr(cJSON) clashes = cJSON_CreateObject();
        g_autoptr(git_commit) commit = NULL;
        if (!library_ok(git_commit_lookup(&commit, clone->git, id), "rebase", err))
            return false;

        unsigned parents = git_commit_parentcount(commit);
        if (parents > 1)
            return fail(err,
                        "nothing was changed: the unpushed commit %.*s is a merge; use `git -C %s "
                        "pull`",
                        SHORT_ID_LENGTH, git_oid_tostr_s(id), dir);
        if (!base)
            base = tree_of_commit(clone->git,
                                  parents ? git_commit_parent_id(commit, 0) : &(git_oid){0}, err);
        if (!base ||
            !copy_commit(clone, (Merge){clone->git, base, theirs, merged, NULL, clashes}, commit,
                         tip, err) ||
            (i + 1 == unpushed->len && !clashes_check(clashes, remedy, err)))
            return false;
    }
    return true;
}
