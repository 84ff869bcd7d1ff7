#include "git/history.h"

#include "base/text.h"

static bool list_with_git(git_repository *git, const git_oid *tip, const git_oid *known,
                          HistoryPaths paths, GArray *commits, GError **err)
{
    g_autofree char *last = g_strdup(git_oid_tostr_s(tip));
    g_autofree char *hidden =
        git_oid_is_zero(known) ? NULL : g_strconcat("^", git_oid_tostr_s(known), NULL);
    const char *order = paths == HISTORY_ALL ? "--topo-order" : "--first-parent";
    g_autofree char *lines = user_git(git_repository_workdir(git),
                                      WORDS("rev-list", order, "--reverse", last, hidden), err);
    g_auto(GStrv) ids = text_split(lines, "\n");

    g_array_set_size(commits, g_strv_length(ids));
    for (guint i = 0; i < commits->len; i++)
        git_oid_fromstr(&g_array_index(commits, git_oid, i), ids[i]);
    return lines != NULL;
}

GArray *history_beyond(git_repository *git, const git_oid *tip, const git_oid *known,
                       HistoryPaths paths, GError **err)
{
    const char *what = "read the history";
    g_autoptr(GArray) commits = g_array_new(false, false, sizeof(git_oid));
    g_autoptr(git_revwalk) walk = NULL;
    git_oid id;
    int code;

    if (git_oid_is_zero(tip) || git_oid_equal(tip, known))
        return g_steal_pointer(&commits);
    if (git_repository_is_shallow(git))
        return list_with_git(git, tip, known, paths, commits, err) ? g_steal_pointer(&commits)
                                                                   : NULL;
    if (!library_ok(git_revwalk_new(&walk, git), what, err) ||
        !library_ok(git_revwalk_push(walk, tip), what, err) ||
        (!git_oid_is_zero(known) && !library_ok(git_revwalk_hide(walk, known), what, err)))
        return NULL;
    git_revwalk_sorting(walk, GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE);
    if (paths == HISTORY_FIRST_PARENTS)
        git_revwalk_simplify_first_parent(walk);
    while ((code = git_revwalk_next(&id, walk)) == 0)
        g_array_append_val(commits, id);
    return code == GIT_ITEROVER || library_ok(code, what, err) ? g_steal_pointer(&commits) : NULL;
}

bool history_merge_base(git_repository *git, const git_oid *a, const git_oid *b, git_oid *base)
{
    if (!git_repository_is_shallow(git))
        return git_merge_base(base, git, a, b) == 0;

    g_autofree char *first = g_strdup(git_oid_tostr_s(a)), *second = g_strdup(git_oid_tostr_s(b));
    g_autofree char *answer =
        user_git(git_repository_workdir(git), WORDS("merge-base", first, second), NULL);
    return answer && git_oid_fromstr(base, answer) == 0;
}
