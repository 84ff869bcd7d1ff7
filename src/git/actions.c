#include "git/actions.h"

#include "base/fs_draft.h"
#include "base/paths.h"
#include "base/text.h"
#include "git/changes.h"
#include "git/cleaning.h"
#include "git/commit.h"
#include "git/history.h"
#include "git/incoming.h"
#include "git/transport.h"
#include "git/worktree.h"
#include "store/place.h"

#define PUSH_ATTEMPTS 20

static bool describe(const Clone *clone, RepoState *state, GError **err)
{
    git_oid head = clone_head(clone), upstream = clone_upstream(clone);
    g_autoptr(GArray) ahead = history_beyond(clone->git, &head, &upstream, HISTORY_ALL, err);
    g_autoptr(GArray) behind =
        ahead ? history_beyond(clone->git, &upstream, &head, HISTORY_ALL, err) : NULL;
    g_autofree char *url = clone_url(clone);

    if (!behind)
        return false;
    state->repo = g_strdup(clone->repo->name);
    state->path = g_strdup(clone->repo->path);
    state->url = url ? url_for_display(url) : NULL;
    state->branch = g_strdup(clone->branch);
    state->commit = id_text(&head);
    state->ahead = (int)ahead->len;
    state->behind = (int)behind->len;
    state->trusted = repo_is_trusted(clone->repo);
    return true;
}

static bool describe_with(const Clone *clone, Changes *changes, RepoState *state, GError **err)
{
    state->changes = g_steal_pointer(&changes->summary);
    state->left_out = g_steal_pointer(&changes->left_out);
    return describe(clone, state, err);
}

/* Whatever is to write first finishes a pull that was cut short. */
static Clone *open_requested(const Store *store, const RepoRequest *request, CloneAccess access,
                             GError **err)
{
    const Repo *repo = store_repo(store, request->repo, err);
    g_autoptr(Clone) clone = repo ? clone_open(repo, access, err) : NULL;

    return clone && (access == CLONE_READ || worktree_recover(clone, err)) ? g_steal_pointer(&clone)
                                                                           : NULL;
}

static bool fill_draft(const RepoRequest *request, const char *url, char *dir, RepoState *state,
                       GError **err)
{
    const Repo draft = {.name = (char *)request->repo, .path = dir};
    g_autoptr(Clone) clone = transport_clone(url, request->branch, dir, err)
                                 ? clone_open(&draft, CLONE_WRITE, err)
                                 : NULL;

    if (!clone || !clone_follow(clone, err) ||
        !incoming_check_out(clone, request->trust, state, err))
        return false;
    transport_update_submodules(clone);
    return true;
}

/* The clone is made out of sight, so that a failure leaves nothing behind. */
bool action_clone(Store *store, const RepoRequest *request, RepoState *state, GError **err)
{
    const char *name = request->repo, *given = request->path;
    g_autofree char *url = url_normal(request->url, err);
    g_autofree char *path = given ? g_canonicalize_filename(given, NULL) : NULL;
    g_autofree char *parent = path ? g_path_get_dirname(path) : path_in_home("repos");
    g_autoptr(GPtrArray) present = path ? fs_list(path) : NULL;

    if (!url || !store_check_new_repo(store, name, err))
        return false;
    if (present && (present->len || fs_is_file(path)))
        return fail(err, "cannot clone into %s: it is not an empty folder", path);

    /* The clone takes the folder's place, which would leave the user's shell in one that is gone.
     */
    g_autofree char *real = path ? fs_real_path(path) : NULL, *here = fs_real_path(".");
    if (real && text_equal(real, here))
        return fail(err, "cannot clone into the current folder; name it from its parent");

    g_autoptr(Scratch) stage = scratch_new(parent, err);
    g_autofree char *draft = stage ? fs_join(stage, "clone") : NULL;
    if (!stage || !fs_make_dirs(draft, err) || !fill_draft(request, url, draft, state, err))
        return false;

    bool trusted = request->trust || !state->pulled->len;
    const Repo *repo = path ? store_adopt_repo_at(store, name, stage, draft, path, trusted, err)
                            : store_adopt_repo(store, name, draft, trusted, err);
    g_autoptr(Clone) clone = repo ? clone_open(repo, CLONE_READ, err) : NULL;
    return clone && describe(clone, state, err);
}

/* A URL is kept only once it has answered, so that the corrected command works. */
static bool fetch(Clone *clone, const char *given, GError **err)
{
    g_autofree char *known = clone_url(clone), *url = given ? url_normal(given, err) : NULL;
    g_autofree char *shown = known ? url_for_display(known) : NULL;
    g_autofree char *refspec_key = g_strdup_printf("remote.%s.fetch", clone->remote);
    g_autofree char *url_key = g_strdup_printf("remote.%s.url", clone->remote);
    g_autofree char *refspec = clone_fetch_refspec(clone);

    if (given && !url)
        return false;
    if (!known && !url) {
        error_set(err, CKX_NOT_FOUND, "repo:%s has no remote; name one with --url=URL",
                  clone->repo->name);
        return false;
    }
    if (known && url && !text_equal(known, url))
        return fail(err, "repo:%s follows %s; to change that, use `git remote set-url` in %s",
                    clone->repo->name, shown, clone->repo->path);
    return transport_fetch(clone, known ? known : url, err) &&
           (known || (config_set(clone->git, refspec_key, refspec, err) &&
                      config_set(clone->git, url_key, url, err))) &&
           clone_follow(clone, err);
}

bool action_status(Store *store, const RepoRequest *request, RepoState *state, GError **err)
{
    g_autoptr(Clone) clone =
        open_requested(store, request, request->fetch ? CLONE_WRITE : CLONE_READ, err);
    g_autofree char *url = clone ? clone_url(clone) : NULL;

    if (!clone || (request->fetch && url && !fetch(clone, NULL, err)))
        return false;

    g_autoptr(Changes) changes = changes_find(clone, err);
    return changes && describe_with(clone, changes, state, err);
}

bool action_commit(Store *store, const RepoRequest *request, RepoState *state, GError **err)
{
    g_autoptr(Clone) clone = open_requested(store, request, CLONE_CREATE, err);
    /* So that no entry is taken while it is half moved, or without its alias files. */
    g_autoptr(RepoLocks) locks = clone ? repo_lock(clone->repo, err) : NULL;
    g_autoptr(Changes) changes = locks ? changes_find(clone, err) : NULL;
    git_oid commit;

    if (!changes || !changes_clean(clone, changes, state, err))
        return false;
    if (state->cleaned) {
        changes_free(changes);
        changes = changes_find(clone, err);
    }
    if (!changes || !changes_commit(clone, changes, request->message, &commit, err))
        return false;
    state->committed = git_oid_is_zero(&commit) ? MAYBE_NO : MAYBE_YES;
    return describe_with(clone, changes, state, err);
}

static bool take(const Clone *clone, const RepoRequest *request, RepoState *state, GError **err)
{
    return incoming_take(clone, request->trust, state, err) &&
           (!request->trust || repo_trust(clone->repo, err));
}

bool action_pull(Store *store, const RepoRequest *request, RepoState *state, GError **err)
{
    const char *url = request->url;
    g_autoptr(Clone) clone = open_requested(store, request, url ? CLONE_CREATE : CLONE_WRITE, err);

    return clone && fetch(clone, url, err) && take(clone, request, state, err) &&
           describe(clone, state, err);
}

/* A push that fails is tried again only if somebody else's got there first. */
static bool push(Clone *clone, const RepoRequest *request, RepoState *state, GError **err)
{
    for (int attempt = 1;; attempt++) {
        g_autoptr(GError) refusal = NULL;
        git_oid before = clone_upstream(clone);
        if (!take(clone, request, state, err))
            return false;

        git_oid head = clone_head(clone);
        g_autoptr(GArray) ahead = history_beyond(clone->git, &head, &before, HISTORY_ALL, err);
        if (!ahead)
            return false;
        state->pushed = (int)ahead->len;
        if (!ahead->len || transport_push(clone, &refusal))
            return true;

        git_oid after =
            attempt < PUSH_ATTEMPTS && fetch(clone, NULL, NULL) ? clone_upstream(clone) : before;
        if (git_oid_equal(&before, &after)) {
            g_propagate_error(err, g_steal_pointer(&refusal));
            return false;
        }
    }
}

bool action_push(Store *store, const RepoRequest *request, RepoState *state, GError **err)
{
    g_autoptr(Clone) clone = open_requested(store, request, CLONE_WRITE, err);

    if (!clone || !fetch(clone, request->url, err) || !push(clone, request, state, err))
        return false;

    g_autoptr(Changes) changes = changes_find(clone, err);
    return changes && describe_with(clone, changes, state, err);
}
