#include "git/incoming.h"

#include <string.h>

#include "base/json_parse.h"
#include "base/shell.h"
#include "base/text.h"
#include "git/history.h"
#include "git/layout.h"
#include "git/rebase.h"
#include "git/transport.h"
#include "git/worktree.h"
#include "store/entry.h"

/* Steps up may only come first, where they cannot pass through another link. */
static bool link_stays_inside(const char *path, const char *target)
{
    for (const char *slash = path; text_after(target, "../") && (slash = strchr(slash, '/'));
         slash++)
        target = text_after(target, "../");
    return path_is_tame(text_after(target, "./") ? text_after(target, "./") : target);
}

static bool check_link(git_repository *git, const git_diff_file *file, GError **err)
{
    g_autoptr(git_blob) blob = NULL;

    if (!library_ok(git_blob_lookup(&blob, git, &file->id), "read a link", err))
        return false;

    g_autofree char *target = g_strndup(git_blob_rawcontent(blob), git_blob_rawsize(blob));
    return link_stays_inside(file->path, target) ||
           fail(err,
                "nothing was changed: %s is a link to %s, which may lead out of the repo; add "
                "--trust to accept it",
                file->path, target);
}

/* One that cannot be read might: `check --repair` converts one that is in UTF-16. */
static bool may_have_plan(git_tree *tree, const char *path)
{
    g_autoptr(git_object) found = NULL;

    if (git_object_lookup_bypath(&found, (git_object *)tree, path, GIT_OBJECT_BLOB) != 0)
        return false;

    git_blob *blob = (git_blob *)found;
    g_autoptr(cJSON) meta =
        json_parse(git_blob_rawcontent(blob), git_blob_rawsize(blob), path, NULL);
    return meta ? meta_may_have_plan(meta) : g_str_has_suffix(path, ".json");
}

static bool can_be_resumed(git_tree *tree, const char *recording)
{
    g_autofree char *outcome = fs_join(recording, "outcome.json");
    g_autofree char *header = fs_join(recording, "recording.json");
    return tree_has(tree, header) && !tree_has(tree, outcome);
}

/* Finished results are run only by a replay or as a search's stages, and both ask per recording. */
static bool is_only_results(git_tree *tree, const git_diff_file *file)
{
    g_auto(GStrv) parts = g_strsplit(file->path, "/", 5);
    g_autofree char *entry = layout_entry_of(file->path);

    if (!entry || !text_equal(parts[0], "experiment") || file->mode == GIT_FILEMODE_LINK ||
        file->mode == GIT_FILEMODE_COMMIT)
        return false;
    if (text_equal(parts[2], "recordings") && parts[3]) {
        g_autofree char *recording = fs_join(entry, parts[2], parts[3]);
        return !can_be_resumed(tree, recording);
    }

    return !text_equal(parts[2], ".cm") || !may_have_plan(tree, file->path);
}

/* Links are checked here because ckx would read, and write, through them. */
static bool inspect(const Clone *clone, const git_oid *from, const git_oid *to, bool consent,
                    GPtrArray *pulled, bool *brings_code, GError **err)
{
    g_autoptr(git_tree) before = tree_of_commit(clone->git, from, err);
    g_autoptr(git_tree) after = before ? tree_of_commit(clone->git, to, err) : NULL;
    g_autoptr(git_diff) diff = trees_compare(clone->git, before, after, err);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (size_t i = 0; diff && i < git_diff_num_deltas(diff); i++) {
        const git_diff_file *file = &git_diff_get_delta(diff, i)->new_file;
        g_autofree char *name = layout_owner(file->path), *unit = layout_unit(file->path);
        if (file->mode == GIT_FILEMODE_LINK && !consent && !check_link(clone->git, file, err))
            return false;
        if ((name || file->mode == GIT_FILEMODE_LINK) && !*brings_code)
            *brings_code = !is_only_results(after, file);
        if (name && g_hash_table_add(listed, g_strdup(name)))
            change_add(pulled, name, tree_has(before, unit), tree_has(after, unit));
    }
    return diff != NULL;
}

bool incoming_check_out(const Clone *clone, bool consent, RepoState *state, GError **err)
{
    git_oid none = {0}, head = clone_head(clone), upstream = clone_upstream(clone);
    /* The remote's HEAD may name a branch that nobody has pushed. */
    const git_oid *tip = git_oid_is_zero(&head) ? &upstream : &head;
    bool brings_code = false;

    state->pulled = g_ptr_array_new();
    return git_oid_is_zero(tip) ||
           (inspect(clone, &none, tip, consent, state->pulled, &brings_code, err) &&
            worktree_advance(clone, &none, tip, false, err));
}

/* Otherwise commits that somebody took off the remote would pass for ours, and return. */
static bool check_not_rewritten(const Clone *clone, const GArray *unpushed, GError **err)
{
    g_autofree char *name = clone_tracking_name(clone), *dir = shell_quote(clone->repo->path);
    g_autoptr(git_reflog) log = NULL;

    git_reflog_read(&log, clone->git, name);
    for (size_t e = 0; log && e < git_reflog_entrycount(log); e++) {
        const git_reflog_entry *entry = git_reflog_entry_byindex(log, e);
        for (guint i = 0; i < unpushed->len; i++) {
            if (git_oid_equal(git_reflog_entry_id_old(entry), &g_array_index(unpushed, git_oid, i)))
                return fail(err,
                            "nothing was changed: the remote's history was rewritten, and it no "
                            "longer has commit %.*s; to follow it, and lose what it dropped, run "
                            "`git -C %s pull --rebase`",
                            SHORT_ID_LENGTH, git_oid_tostr_s(git_reflog_entry_id_old(entry)), dir);
        }
    }
    return true;
}

bool incoming_take(const Clone *clone, bool consent, RepoState *state, GError **err)
{
    git_oid head = clone_head(clone), upstream = clone_upstream(clone), tip;
    g_autoptr(GArray) new_there = history_beyond(clone->git, &upstream, &head, HISTORY_ALL, err);
    g_autoptr(GArray) unpushed =
        new_there ? history_beyond(clone->git, &head, &upstream, HISTORY_ALL, err) : NULL;
    bool brings_code = false;

    if (!state->pulled) {
        state->pulled = g_ptr_array_new();
        state->rebased = 0;
    }
    if (!unpushed || !new_there->len)
        return unpushed != NULL;
    if (!check_not_rewritten(clone, unpushed, err) ||
        !rebase_commits(clone, unpushed, &upstream, &tip, err) ||
        !inspect(clone, &head, &tip, consent, state->pulled, &brings_code, err))
        return false;

    /* Consent was for the files of that day. */
    bool loses_trust = !consent && brings_code && repo_is_trusted(clone->repo);
    if (loses_trust && text_equal(clone->repo->name, "local"))
        return fail(err, "nothing was changed: what is in repo:local runs without a question; add "
                         "--trust to allow that for what the remote has");
    if (!worktree_advance(clone, &head, &tip, loses_trust, err))
        return false;
    state->trust_withdrawn |= loses_trust;
    state->rebased = (int)unpushed->len;
    transport_update_submodules(clone);
    return true;
}
