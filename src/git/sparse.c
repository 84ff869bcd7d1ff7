#include "git/sparse.h"

#include "base/text.h"

static bool is_left_out(const git_index_entry *entry)
{
    return entry && (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE);
}

bool sparse_leaves_out(git_index *index, const char *path)
{
    return is_left_out(git_index_get_bypath(index, path, 0));
}

bool sparse_leaves_out_some(git_index *index, const char *folder)
{
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    size_t at;

    if (git_index_find_prefix(&at, index, prefix) != 0)
        return false;
    for (const git_index_entry *entry;
         (entry = git_index_get_byindex(index, at)) && text_after(entry->path, prefix); at++) {
        if (is_left_out(entry))
            return true;
    }
    return false;
}
