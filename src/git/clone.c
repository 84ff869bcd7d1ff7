#include "git/clone.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/shell.h"
#include "base/text.h"
#include "store/git_tree.h"
#include "store/place.h"

/* Present while a ckx writes, so the next one knows whose lock files it finds. */
#define BUSY_MARKER "ckx-busy"
/* Records are named by their hashes, so no setting may change their line ends. */
#define VERBATIM "/experiment/** -text -ident"

char *clone_private_path(const Clone *clone, const char *name)
{
    return fs_join(git_repository_path(clone->git), name);
}

static bool is_objects(const char *relative)
{
    return text_equal(relative, "objects");
}

static void remove_stale_locks(const Clone *clone, time_t since)
{
    for (const char *const *dir =
             WORDS(git_repository_path(clone->git), git_repository_commondir(clone->git));
         *dir; dir++) {
        g_autoptr(GPtrArray) files = fs_list_files(*dir, is_objects, NULL);
        for (guint i = 0; files && i < files->len; i++) {
            g_autofree char *path = fs_join(*dir, files->pdata[i]);
            struct stat status;
            if (g_str_has_suffix(path, ".lock") && stat(path, &status) == 0 &&
                status.st_mtime >= since)
                unlink(path);
        }
    }
}

static bool ensure_line(const Clone *clone, const char *name, const char *line, GError **err)
{
    g_autofree char *dir = fs_join(git_repository_commondir(clone->git), "info");
    g_autofree char *path = fs_join(dir, name),
                    *present = fs_read(path, JSON_MAX_BYTES, NULL, NULL);
    g_autofree char *text = g_strconcat(line, "\n", present, NULL);

    return (present && strstr(present, line)) ||
           (fs_make_dirs(dir, err) && fs_write_text(dir, name, text, err));
}

static bool begin_writing(Clone *clone, GError **err)
{
    g_autofree char *marker = clone_private_path(clone, BUSY_MARKER);
    struct stat status;

    clone->lock = fs_lock(git_repository_path(clone->git), err);
    if (clone->lock < 0)
        return false;
    if (stat(marker, &status) == 0)
        remove_stale_locks(clone, status.st_mtime);
    if (git_repository_state(clone->git) != GIT_REPOSITORY_STATE_NONE)
        return fail(err,
                    "git is in the middle of a merge, rebase or the like in %s; finish it first",
                    clone->repo->path);
    return fs_write(marker, "", 0, FS_DERIVED, err) &&
           ensure_line(clone, "attributes", VERBATIM, err) &&
           ensure_line(clone, "exclude", ".draft-*", err);
}

/* Made aside, since half a .git would pass for a damaged repository. */
static bool create(const Repo *repo, GError **err)
{
    g_autofree char *outer = git_tree_top(repo->path);

    if (outer && !git_tree_is_top(repo->path))
        return fail(err, "repo:%s is a folder inside the git project at %s; use git there",
                    repo->name, outer);

    /* Another ckx may be doing the same. */
    g_autoptr(RepoLocks) locks = repo_lock(repo, err);
    if (!locks || git_tree_is_top(repo->path))
        return locks != NULL;

    g_autoptr(Scratch) draft = scratch_new(repo->path, err);
    g_autoptr(git_repository) git = NULL;
    g_autofree char *from = draft ? fs_join(draft, ".git") : NULL,
                    *to = fs_join(repo->path, ".git");
    return draft &&
           library_ok(git_repository_init(&git, draft, 0), "start a git repository", err) &&
           fs_publish(from, to, err);
}

static char *branch_key(const Clone *clone, const char *key)
{
    return g_strdup_printf("branch.%s.%s", clone->branch, key);
}

static bool read_branch(Clone *clone, GError **err)
{
    g_autoptr(git_reference) head = NULL;

    if (!library_ok(git_reference_lookup(&head, clone->git, "HEAD"), "read HEAD", err))
        return false;

    const char *target = git_reference_symbolic_target(head);
    clone->branch = g_strdup(target ? text_after(target, "refs/heads/") : NULL);
    if (!clone->branch)
        return fail(err, "repo:%s is on no branch; run `git -C %s switch BRANCH`",
                    clone->repo->name, shell_quoted(clone->repo->path));

    g_autofree char *remote_key = branch_key(clone, "remote"),
                    *merge_key = branch_key(clone, "merge");
    g_autofree char *remote = config_text(clone->git, remote_key),
                    *merge = config_text(clone->git, merge_key);
    const char *followed = merge ? text_after(merge, "refs/heads/") : NULL;
    clone->remote = g_strdup(remote ? remote : "origin");
    clone->remote_branch = g_strdup(followed ? followed : clone->branch);
    return true;
}

Clone *clone_open(const Repo *repo, CloneAccess access, GError **err)
{
    g_autoptr(Clone) clone = g_new(Clone, 1);

    *clone = (Clone){.repo = repo, .lock = -1};
    if ((access != CLONE_READ || repo->built_in) && !repo_ready_for_writing(repo, err))
        return NULL;
    if (!git_tree_is_top(repo->path) && access != CLONE_CREATE) {
        error_set(err, CKX_FAILED,
                  "repo:%s is not under git; `ckx commit repo:%s` starts its history", repo->name,
                  shell_quoted(repo->name));
        return NULL;
    }
    if (!git_tree_is_top(repo->path) && !create(repo, err))
        return NULL;
    clone->git = repository_open(repo->path, err);
    if (!clone->git || (access != CLONE_READ && !begin_writing(clone, err)) ||
        !read_branch(clone, err))
        return NULL;
    return g_steal_pointer(&clone);
}

void clone_free(Clone *clone)
{
    if (clone->lock >= 0) {
        g_autofree char *marker = clone_private_path(clone, BUSY_MARKER);
        unlink(marker);
    }
    fd_close(clone->lock);
    git_repository_free(clone->git);
    g_free(clone->branch);
    g_free(clone->remote);
    g_free(clone->remote_branch);
    g_free(clone);
}

char *clone_url(const Clone *clone)
{
    g_autofree char *key = g_strdup_printf("remote.%s.url", clone->remote);
    return config_text(clone->git, key);
}

char *clone_tracking_name(const Clone *clone)
{
    return g_strdup_printf("refs/remotes/%s/%s", clone->remote, clone->remote_branch);
}

char *clone_fetch_refspec(const Clone *clone)
{
    return g_strdup_printf("+refs/heads/*:refs/remotes/%s/*", clone->remote);
}

git_oid clone_head(const Clone *clone)
{
    return id_of_reference(clone->git, "HEAD");
}

git_oid clone_upstream(const Clone *clone)
{
    g_autofree char *name = clone_tracking_name(clone);
    return id_of_reference(clone->git, name);
}

static char *only_remote_branch(const Clone *clone)
{
    g_autofree char *prefix = g_strdup_printf("refs/remotes/%s/", clone->remote), *only = NULL;
    g_auto(git_strarray) names = {0};

    git_reference_list(&names, clone->git);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = text_after(names.strings[i], prefix);
        if (!name || text_equal(name, "HEAD"))
            continue;
        if (only)
            return NULL;
        only = g_strdup(name);
    }
    return g_steal_pointer(&only);
}

bool clone_follow(Clone *clone, GError **err)
{
    g_autofree char *remote_key = branch_key(clone, "remote"),
                    *merge_key = branch_key(clone, "merge");
    git_oid upstream = clone_upstream(clone);

    /* Two people who start from an empty remote may call its first branch differently. */
    bool is_first_branch = g_strv_contains(WORDS("main", "master", "trunk"), clone->remote_branch);
    char *only = is_first_branch && git_oid_is_zero(&upstream) ? only_remote_branch(clone) : NULL;
    if (only) {
        g_free(clone->remote_branch);
        clone->remote_branch = only;
    }

    g_autofree char *merge = g_strconcat("refs/heads/", clone->remote_branch, NULL);
    return config_set(clone->git, remote_key, clone->remote, err) &&
           config_set(clone->git, merge_key, merge, err);
}

bool clone_move_head(const Clone *clone, const git_oid *from, const git_oid *to, const char *why,
                     GError **err)
{
    g_autofree char *name = g_strconcat("refs/heads/", clone->branch, NULL);
    g_autoptr(git_reference) moved = NULL;
    bool born = !git_oid_is_zero(from);

    return library_ok(
        git_reference_create_matching(&moved, clone->git, name, to, born, born ? from : NULL, why),
        "move the branch", err);
}

git_index *clone_index(const Clone *clone, GError **err)
{
    git_index *index = NULL;
    return library_ok(git_repository_index(&index, clone->git), "read git's index", err) ? index
                                                                                         : NULL;
}

static char *identity_part(const Clone *clone, const char *role, const char *part, const char *key)
{
    g_autofree char *variable = g_strdup_printf("GIT_%s_%s", role, part);
    g_autofree char *value =
        g_getenv(variable) ? g_strdup(g_getenv(variable)) : config_text(clone->git, key);
    return text_is_empty(value) ? NULL : g_steal_pointer(&value);
}

git_signature *clone_signature(const Clone *clone, const char *role, GError **err)
{
    g_autofree char *name = identity_part(clone, role, "NAME", "user.name"),
                    *email = identity_part(clone, role, "EMAIL", "user.email");
    g_autofree char *login = g_strconcat(g_get_user_name(), "@localhost", NULL);
    git_signature *signature = NULL;

    return library_ok(git_signature_now(&signature, name ? name : g_get_user_name(),
                                        email ? email : login),
                      "use user.name and user.email", err)
               ? signature
               : NULL;
}
