#include "git/levels.h"

#include <string.h>

#include "base/notice.h"
#include "base/shell.h"
#include "base/text.h"
#include "git/history.h"
#include "git/snapshot.h"

#define MAX_RANGE_COMMITS 100

typedef struct {
    git_repository *project, *objects;
    const char *folder; /* that is all of a snapshot; or NULL */
    RevisionAnswer *answer;
} Resolution;

static bool explain_absence(git_repository *project, const char *name, GError **err)
{
    g_autofree char *base = g_strndup(name, strcspn(name, "~^"));
    g_autofree char *remote = g_strconcat("refs/remotes/origin/", base, NULL);
    g_autoptr(git_object) start = NULL;
    git_oid there = id_of_reference(project, remote);
    bool base_exists = git_revparse_single(&start, project, base) == 0;
    g_autofree char *branch =
        text_after(base, "origin/") ? shell_quote(text_after(base, "origin/")) : NULL;

    error_set(err, CKX_NOT_FOUND, "there is no revision \"%s\" in %s", name,
              git_repository_workdir(project));
    if (!base_exists && !git_oid_is_zero(&there))
        error_append(err, " (did you mean origin/%s?)", name);
    else if (git_repository_is_shallow(project) && base_exists)
        error_append(err, ", which is a shallow clone; run `git fetch --unshallow`");
    else if (git_repository_is_shallow(project) && branch)
        error_append(err,
                     ", which is a shallow clone; run `git fetch --depth=1 origin "
                     "%s:refs/remotes/origin/%s`",
                     branch, branch);
    else if (git_repository_is_shallow(project))
        error_append(err, ", which is a shallow clone; run `git fetch --unshallow --tags origin "
                          "'+refs/heads/*:refs/remotes/origin/*'`");
    return false;
}

/* As in git, a name that is left out is HEAD. */
static bool find_commit(git_repository *project, const char *given, git_oid *id, GError **err)
{
    const char *name = *given ? given : "HEAD";
    g_autoptr(git_object) object = NULL, commit = NULL;
    int code = git_revparse_single(&object, project, name);

    if (code == GIT_EAMBIGUOUS)
        return fail_usage(err, "\"%s\" is the start of more than one hash", name);
    if (code != 0)
        return explain_absence(project, name, err);
    if (git_object_peel(&commit, object, GIT_OBJECT_COMMIT) != 0)
        return fail_usage(err, "\"%s\" is not a commit", name);
    *id = *git_object_id(commit);
    return true;
}

static bool find_merge_base(git_repository *project, const char *a, const char *b, git_oid *id,
                            GError **err)
{
    git_oid first, second;

    return find_commit(project, a, &first, err) && find_commit(project, b, &second, err) &&
           (history_merge_base(project, &first, &second, id) ||
            fail(err, "%s and %s have no commit in common%s", *a ? a : "HEAD", *b ? b : "HEAD",
                 git_repository_is_shallow(project)
                     ? " in this shallow clone; run `git fetch --unshallow origin "
                       "'+refs/heads/*:refs/remotes/origin/*'`"
                     : ""));
}

static bool find_fork_point(git_repository *project, git_oid *id, GError **err)
{
    for (const char *const *name =
             WORDS("origin/HEAD", "origin/main", "origin/master", "main", "master");
         *name; name++) {
        if (find_commit(project, *name, id, NULL))
            return find_merge_base(project, *name, "HEAD", id, err);
    }
    error_set(err, CKX_NOT_FOUND,
              "merge-base found no main branch; name one, as in origin/develop...HEAD, or run `git "
              "fetch %sorigin '+refs/heads/*:refs/remotes/origin/*'`",
              git_repository_is_shallow(project) ? "--unshallow " : "");
    return false;
}

static bool is_working_tree(const char *name)
{
    return g_ascii_strcasecmp(name, "worktree") == 0;
}

static void warn_of_lfs(const Resolution *resolution, const char *name, const git_oid *commit)
{
    g_autofree char *path = g_strconcat(git_oid_tostr_s(commit), ":.gitattributes", NULL);
    g_autoptr(git_object) file = NULL;

    if (git_revparse_single(&file, resolution->project, path) == 0 &&
        git_object_type(file) == GIT_OBJECT_BLOB &&
        memmem(git_blob_rawcontent((git_blob *)file), git_blob_rawsize((git_blob *)file),
               "filter=lfs", strlen("filter=lfs")))
        warn("rev=%s has files in LFS, which are checked out as pointers; --include gives it "
             "yours",
             name);
}

/* Leaves a zero id if the tree has no such folder. */
static void descend(const Resolution *resolution, git_oid *id)
{
    g_autoptr(git_tree) tree = NULL;
    g_autoptr(git_tree_entry) entry = NULL;

    *id = git_tree_lookup(&tree, resolution->objects, id) == 0 &&
                  git_tree_entry_bypath(&entry, tree, resolution->folder) == 0 &&
                  git_tree_entry_type(entry) == GIT_OBJECT_TREE
              ? *git_tree_entry_id(entry)
              : (git_oid){0};
}

static cJSON *files_within(const cJSON *files, const char *folder)
{
    cJSON *within = cJSON_CreateObject();

    JSON_EACH (file, files) {
        const char *rest = text_after(file->string, folder);
        if (rest && *rest == '/')
            json_set_copy(within, rest + 1, file);
    }
    return within;
}

static bool add_level(const Resolution *resolution, const char *name, const git_oid *id,
                      GError **err)
{
    g_autoptr(git_commit) commit = NULL;
    RevisionAnswer *answer = resolution->answer;
    git_oid committed = {0}, tree;

    if (list_find(answer->levels, name))
        return true;
    if (!git_oid_is_zero(id) &&
        !snapshot_commit(resolution->objects, resolution->project, id, &committed, err)) {
        g_autofree char *partial = config_text(resolution->project, "remote.origin.promisor");
        if (partial)
            error_append(err, "; in a partial clone, check that revision out once to fetch them");
        return fail_in(err, "rev=%s: ", name);
    }
    tree = committed;
    if (is_working_tree(name)) {
        cJSON_Delete(answer->untracked);
        answer->untracked = cJSON_CreateObject();
        if (!snapshot_working_tree(resolution->objects, resolution->project, &tree,
                                   answer->untracked, err))
            return false;
    }
    if (!text_is_empty(resolution->folder)) {
        g_autoptr(cJSON) all = is_working_tree(name) ? g_steal_pointer(&answer->untracked) : NULL;
        answer->untracked = all ? files_within(all, resolution->folder) : answer->untracked;
        descend(resolution, &committed);
        descend(resolution, &tree);
        if (git_oid_is_zero(&tree))
            return fail(err, "rev=%s has no folder %s", name, resolution->folder);
    }

    Revision *level = list_add(&answer->levels, revision_new());
    *level = (Revision){.name = g_strdup(name),
                        .commit = id_text(id),
                        .dirty = !git_oid_equal(&tree, &committed),
                        .tree = id_text(&tree)};
    if (git_commit_lookup(&commit, resolution->project, id) == 0)
        level->subject = g_utf8_make_valid(git_commit_summary(commit), -1);
    warn_of_lfs(resolution, name, id);
    return true;
}

/* The first end is the baseline, so it is a level too. */
static bool add_range(const Resolution *resolution, const char *from, const char *to, cJSON *names,
                      GError **err)
{
    git_repository *project = resolution->project;
    git_oid first, last, base;

    if (!find_commit(project, from, &first, err) || !find_commit(project, to, &last, err) ||
        !find_merge_base(project, from, to, &base, err))
        return false;

    g_autoptr(GArray) commits = history_beyond(project, &last, &first, HISTORY_FIRST_PARENTS, err);
    if (!commits)
        return false;
    if (!commits->len || commits->len > MAX_RANGE_COMMITS)
        return fail_usage(err, "%s..%s has %u commits; a range needs 1 to %d%s", from, to,
                          commits->len, MAX_RANGE_COMMITS,
                          commits->len ? ". To search a long history, see --bisect"
                                       : ", and its older end first");
    g_array_prepend_val(commits, first);
    for (guint i = 0; i < commits->len; i++) {
        const git_oid *id = &g_array_index(commits, git_oid, i);
        g_autofree char *hash = g_strndup(git_oid_tostr_s(id), SHORT_ID_LENGTH);
        const char *end = i == 0 ? from : i + 1 == commits->len ? to : hash;
        json_push_text(names, *end ? end : "HEAD");
        if (!add_level(resolution, *end ? end : "HEAD", id, err))
            return false;
    }
    return true;
}

static bool resolve(const Resolution *resolution, const char *name, cJSON *names, GError **err)
{
    git_repository *project = resolution->project;
    bool three_dots = strstr(name, "...");
    g_auto(GStrv) ends = g_strsplit(name, three_dots ? "..." : "..", 2);
    git_oid id = id_of_reference(project, "HEAD");

    if (!*name)
        return fail_usage(err, "a level of rev is empty");
    if (ends[1] && !three_dots)
        return add_range(resolution, ends[0], ends[1], names, err);
    json_push_text(names, name);
    return (is_working_tree(name) ? true
            : ends[1]             ? find_merge_base(project, ends[0], ends[1], &id, err)
            : g_strv_contains(WORDS("merge-base", "merge_base"), name)
                ? find_fork_point(project, &id, err)
                : find_commit(project, name, &id, err)) &&
           add_level(resolution, name, &id, err);
}

bool action_resolve(const RevisionRequest *request, RevisionAnswer *answer, GError **err)
{
    g_autoptr(git_repository) project = repository_open(request->project, err);

    if (!project)
        return false;
    objects_list(project, &answer->objects);

    g_autoptr(git_repository) objects = objects_open(answer->objects, err);
    Resolution resolution = {project, objects, request->folder, answer};
    answer->names = cJSON_CreateObject();
    LIST_EACH (const char, name, objects ? request->names : NULL) {
        if (!resolve(&resolution, name, json_list_in(answer->names, name), err))
            return false;
    }
    return objects != NULL;
}
