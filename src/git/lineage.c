#include "git/lineage.h"

#include <string.h>

#include "git/history.h"

static bool find_commit(git_repository *project, const char *name, git_oid *id)
{
    g_autoptr(git_commit) commit = NULL;

    return strlen(name) == GIT_OID_HEXSZ && git_oid_fromstr(id, name) == 0 &&
           git_commit_lookup(&commit, project, id) == 0;
}

static void add_commit(git_repository *project, const git_oid *id, RevisionAnswer *answer)
{
    g_autoptr(git_commit) commit = NULL;
    Revision *level = list_add(&answer->levels, revision_new());

    level->name = id_text(id);
    if (git_commit_lookup(&commit, project, id) == 0 && git_commit_summary(commit))
        level->subject = g_utf8_make_valid(git_commit_summary(commit), -1);
}

bool action_order(const RevisionRequest *request, RevisionAnswer *answer, GError **err)
{
    const char *what = "read the history";
    g_autoptr(git_repository) project = repository_open(request->project, err);
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(git_revwalk) walk = NULL;
    git_oid id;
    int code;

    if (!project || !library_ok(git_revwalk_new(&walk, project), what, err))
        return false;
    git_revwalk_sorting(walk, GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME | GIT_SORT_REVERSE);
    LIST_EACH (char, name, request->names) {
        if (!find_commit(project, name, &id))
            continue;
        /* One commit needs no walk, which would fail in a shallow clone. */
        if (request->names->len == 1)
            add_commit(project, &id, answer);
        else if (g_hash_table_add(wanted, name) &&
                 !library_ok(git_revwalk_push(walk, &id), what, err))
            return false;
    }
    while ((code = git_revwalk_next(&id, walk)) == 0) {
        if (g_hash_table_contains(wanted, git_oid_tostr_s(&id)))
            add_commit(project, &id, answer);
    }
    return code == GIT_ITEROVER || library_ok(code, what, err);
}

bool action_between(const RevisionRequest *request, RevisionAnswer *answer, GError **err)
{
    g_autoptr(git_repository) project = repository_open(request->project, err);
    git_oid first, last;

    if (!project)
        return false;
    if (list_length(request->names) != 2 ||
        !find_commit(project, request->names->pdata[0], &first) ||
        !find_commit(project, request->names->pdata[1], &last))
        return fail(err, "%s does not have both commits", request->project);

    g_autoptr(GArray) commits = history_beyond(project, &last, &first, HISTORY_FIRST_PARENTS, err);
    g_autoptr(git_commit) oldest = NULL;
    if (!commits)
        return false;
    add_commit(project, &first, answer);

    const git_oid *ids = (const git_oid *)(void *)commits->data,
                  *parent = commits->len && git_commit_lookup(&oldest, project, ids) == 0
                                ? git_commit_parent_id(oldest, 0)
                                : NULL;
    answer->aside = !parent || !git_oid_equal(parent, &first);
    if (parent && answer->aside)
        add_commit(project, parent, answer);
    for (guint i = 0; i < commits->len; i++)
        add_commit(project, &ids[i], answer);
    return true;
}
