#include "git/transport.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/notice.h"
#include "base/text.h"
#include "store/git_tree.h"

/* As in git, HOST:PATH has its colon before any slash. NULL unless the URL names a folder. */
static const char *folder_of(const char *url)
{
    return text_after(url, "file://")       ? text_after(url, "file://")
           : url[strcspn(url, ":/")] != ':' ? url
                                            : NULL;
}

char *url_normal(const char *url, GError **err)
{
    if (text_is_empty(url) || url[0] == '-') {
        error_set(err, CKX_USAGE, "--url needs a git URL or a folder, not \"%s\"", url ? url : "");
        return NULL;
    }

    /* A shell leaves the ~ in --url=~/x alone. */
    g_autofree char *expanded =
        text_after(url, "~/") ? fs_join(g_get_home_dir(), url + 2) : g_strdup(url);
    return folder_of(url) == url ? g_canonicalize_filename(expanded, NULL) : g_strdup(url);
}

char *url_for_display(const char *url)
{
    g_autoptr(GRegex) secret = g_regex_new("^(https?://)[^/]*@", G_REGEX_RAW, 0, NULL);
    return g_regex_replace(secret, url, -1, 0, "\\1", 0, NULL);
}

static bool is_shallow_folder(const char *dir)
{
    g_autofree char *bare = fs_join(dir, "shallow"), *other = fs_join(dir, ".git/shallow");
    return fs_exists(bare) || fs_exists(other);
}

static bool suits_library(const char *url)
{
    return folder_of(url) ? !is_shallow_folder(folder_of(url))
                          : text_after(url, "http://") || text_after(url, "https://") ||
                                text_after(url, "git://");
}

static int keep_going(G_GNUC_UNUSED const git_indexer_progress *progress, G_GNUC_UNUSED void *data)
{
    return interrupt_signal() ? GIT_EUSER : 0;
}

/* There is no callback for credentials: a server that asks for some is left to git. */
static git_fetch_options fetch_options(void)
{
    git_fetch_options options;

    git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
    options.callbacks.transfer_progress = keep_going;
    options.proxy_opts.type = GIT_PROXY_AUTO;
    return options;
}

/* Takes libgit2's error, unless git is there to try in its place. */
static bool give_up(GError **failure, GError **err)
{
    if (!*failure ||
        (user_git_exists() && !interrupt_signal() && !tells_of_full_disk((*failure)->message)))
        return false;
    g_propagate_error(err, g_steal_pointer(failure));
    return true;
}

static bool run_git(const char *dir, const char *const *arguments, const char *what, GError **err)
{
    g_autofree char *output = user_git(dir, arguments, err);
    return output || fail_in(err, "cannot %s: ", what);
}

static char *describe_step(const char *verb, const char *url)
{
    g_autofree char *shown = url_for_display(url);
    return g_strconcat(verb, " ", shown, NULL);
}

/* libgit2 names the first branch of an empty remote by our settings, where git asks the remote. */
static void adopt_first_branch(git_repository *git, const char *folder)
{
    g_autoptr(git_repository) remote = NULL;
    g_autoptr(git_reference) head = NULL;

    if (folder && git_repository_head_unborn(git) == 1 &&
        git_repository_open(&remote, folder) == 0 &&
        git_reference_lookup(&head, remote, "HEAD") == 0 && git_reference_symbolic_target(head))
        git_repository_set_head(git, git_reference_symbolic_target(head));
}

bool transport_clone(const char *url, const char *branch, const char *dir, GError **err)
{
    g_autofree char *what = describe_step("clone", url);
    g_autofree char *choice = branch ? g_strconcat("--branch=", branch, NULL) : g_strdup("--quiet");
    git_clone_options options;
    g_autoptr(git_repository) git = NULL;
    g_autoptr(GError) failure = NULL;

    git_clone_options_init(&options, GIT_CLONE_OPTIONS_VERSION);
    options.fetch_opts = fetch_options();
    options.checkout_opts.checkout_strategy = GIT_CHECKOUT_NONE;
    options.checkout_branch = branch;
    options.local = GIT_CLONE_NO_LOCAL;
    if (suits_library(url) && library_ok(git_clone(&git, url, dir, &options), what, &failure)) {
        adopt_first_branch(git, folder_of(url));
        return true;
    }
    return !give_up(&failure, err) &&
           run_git(NULL,
                   WORDS("clone", "--quiet", "--no-checkout", "--no-local", "--origin=origin",
                         choice, "--", url, dir),
                   what, err);
}

bool transport_fetch(const Clone *clone, const char *url, GError **err)
{
    g_autofree char *what = describe_step("fetch from", url);
    g_autofree char *refspec = clone_fetch_refspec(clone);
    git_fetch_options options = fetch_options();
    g_autoptr(git_remote) remote = NULL;
    g_autoptr(GError) failure = NULL;

    options.update_fetchhead = false;
    if (suits_library(url) && !git_repository_is_shallow(clone->git) &&
        library_ok(git_remote_create_anonymous(&remote, clone->git, url), what, &failure) &&
        library_ok(git_remote_fetch(remote, &(git_strarray){&refspec, 1}, &options, "ckx fetch"),
                   what, &failure))
        return true;
    return !give_up(&failure, err) &&
           run_git(clone->repo->path,
                   WORDS("fetch", "--quiet", "--no-recurse-submodules", "--", url, refspec), what,
                   err);
}

/* libgit2 does not check that the branch stayed where it was, so two ckx take turns. */
static bool push_to_folder(const Clone *clone, const char *folder, char *refspec, const char *what,
                           GError **err)
{
    g_auto(Fd) lock = fs_lock(folder, err);
    g_autoptr(git_remote) remote = NULL;

    return lock >= 0 &&
           library_ok(git_remote_lookup(&remote, clone->git, clone->remote), what, err) &&
           library_ok(git_remote_push(remote, &(git_strarray){&refspec, 1}, NULL), what, err);
}

/* git comes first even for a folder: libgit2 would skip its hooks and its group permissions. */
bool transport_push(const Clone *clone, GError **err)
{
    g_autofree char *url = clone_url(clone), *what = describe_step("push to", url);
    g_autofree char *refspec =
        g_strdup_printf("refs/heads/%s:refs/heads/%s", clone->branch, clone->remote_branch);
    const char *folder = folder_of(url);

    if (folder && git_tree_is_top(folder))
        return fail(err,
                    "cannot %s: it is somebody's working copy; share through a bare repository, "
                    "which `git clone --bare` makes",
                    what);
    if (folder && !user_git_exists())
        return push_to_folder(clone, folder, refspec, what, err);
    return run_git(clone->repo->path, WORDS("push", "--quiet", "--", clone->remote, refspec), what,
                   err);
}

void transport_update_submodules(const Clone *clone)
{
    g_autofree char *list = fs_join(clone->repo->path, ".gitmodules");
    g_autoptr(GError) failure = NULL;

    /* ckx does not see a submodule's links, which could lead out of the repo. */
    if (fs_exists(list) && !run_git(clone->repo->path,
                                    WORDS("-c", "core.symlinks=false", "submodule", "--quiet",
                                          "update", "--init", "--recursive", "--checkout"),
                                    "fetch the submodules", &failure))
        warn("%s", failure->message);
}
