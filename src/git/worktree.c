#include "git/worktree.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/interrupt.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"
#include "git/changes.h"
#include "git/layout.h"
#include "git/sparse.h"
#include "record/experiment.h"
#include "store/place.h"

/* In .git, with the two commits, from the first change to a file until the branch has moved. */
#define INTENT_FILE "ckx-pull.json"

typedef struct {
    char *from, *to; /* in a new clone, it comes from no commit */
} Intent;
DECLARE_STRUCT(Intent, intent)
const StructType intent_type = STRUCT_TYPE(Intent, {FIELD(Intent, from)}, {FIELD(Intent, to)});

typedef struct {
    const char *path;
    Version version; /* zero: remove the file */
} Step;

typedef struct {
    const Clone *clone;
    git_diff *diff;
    git_index *index;
    GArray *steps;
    GPtrArray *orphans;
    GHashTable *removed; /* the paths that the move removes */
    GHashTable *unseen;  /* those that a sparse checkout leaves out, and so change only in git */
    cJSON *clashes;
} Move;

static char *place_of(const Move *move, const char *path)
{
    return fs_join(move->clone->repo->path, path);
}

static bool same_id(Version a, Version b)
{
    return git_oid_equal(&a.id, &b.id);
}

/* Whether something that stays is a file or link where this path needs a folder. */
static bool way_is_blocked(const Move *move, const char *path)
{
    g_autofree char *part = g_strdup(path);

    for (char *slash; (slash = strrchr(part, '/'));) {
        *slash = '\0';

        g_autofree char *place = place_of(move, part);
        struct stat status;
        if (lstat(place, &status) == 0 && !S_ISDIR(status.st_mode) &&
            !g_hash_table_contains(move->removed, part))
            return true;
    }
    return false;
}

static bool folder_empties(const Move *move, const char *path)
{
    g_autofree char *place = place_of(move, path);
    g_autoptr(GPtrArray) files = fs_list_files(place, NULL, NULL);

    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *inner = fs_join(path, files->pdata[i]);
        if (!g_hash_table_contains(move->removed, inner))
            return false;
    }
    return files != NULL;
}

static bool plan_file(Move *move, const git_diff_delta *delta, GError **err)
{
    const char *path = delta->new_file.path;
    Version before = {delta->old_file.id, delta->old_file.mode}, present = {0};
    Step step = {path, {delta->new_file.id, delta->new_file.mode}};
    g_autofree char *place = place_of(move, path);
    const git_index_entry *staged = git_index_get_bypath(move->index, path, 0);
    struct stat status;
    bool exists = lstat(place, &status) == 0;
    char *orphan = NULL;

    if (way_is_blocked(move, path) ||
        (exists && S_ISDIR(status.st_mode) && step.version.mode && !folder_empties(move, path))) {
        clash_add(move->clashes, path, "is blocked by a file or folder that is not committed");
        return true;
    }
    if (exists && !S_ISDIR(status.st_mode) &&
        !library_ok(git_blob_create_from_workdir(&present.id, move->clone->git, path),
                    "read a file", err))
        return false;
    if ((staged && !git_oid_equal(&staged->id, &before.id) &&
         !git_oid_equal(&staged->id, &present.id) &&
         !git_oid_equal(&staged->id, &step.version.id)) ||
        (!same_id(present, before) && !layout_settle(move->clone->git, path, before, present,
                                                     step.version, &step.version, &orphan)))
        clash_add(move->clashes, path, "was changed on the remote, and has uncommitted changes");
    else if (!same_id(present, step.version) || same_id(before, step.version))
        g_array_append_val(move->steps, step);
    if (orphan)
        g_ptr_array_add(move->orphans, orphan);
    return true;
}

/* Uncommitted work in an entry would be left with no entry around it. */
static void check_removed_entry(Move *move, const char *description, const GPtrArray *uncommitted)
{
    g_autofree char *entry = layout_entry_of(description), *prefix = g_strconcat(entry, "/", NULL);
    g_autofree char *place = place_of(move, entry);
    g_autoptr(GPtrArray) recordings = experiment_recordings(&(Entry){.path = place});
    bool in_use = false;

    for (guint i = 0; i < uncommitted->len; i++)
        in_use = in_use || (text_after(uncommitted->pdata[i], prefix) &&
                            !g_hash_table_contains(move->removed, uncommitted->pdata[i]));
    for (guint i = 0; i < recordings->len; i++) {
        g_autofree char *id = g_path_get_basename(recordings->pdata[i]);
        g_autofree char *folder = g_strconcat(prefix, "recordings/", id, "/", NULL);
        in_use = in_use || git_index_find_prefix(NULL, move->index, folder) != 0;
    }
    if (in_use)
        clash_add(move->clashes, entry, "was removed on the remote, and has uncommitted work");
}

/* So would what arrives for an entry that was removed here. */
static void check_entry_remains(Move *move, const char *path)
{
    g_autofree char *entry = layout_entry_of(path);
    g_autofree char *description = entry ? fs_join(entry, ".cm/meta.json") : NULL;
    g_autofree char *place = entry ? place_of(move, entry) : NULL;

    if (entry && git_index_get_bypath(move->index, description, 0) && !fs_exists(place))
        clash_add(move->clashes, entry, "was added to on the remote, and has been removed here");
}

static bool is_submodule(const git_diff_delta *delta)
{
    return delta->old_file.mode == GIT_FILEMODE_COMMIT ||
           delta->new_file.mode == GIT_FILEMODE_COMMIT;
}

/* What is new in an entry that is not checked out stays out of sight with the rest of it. */
static bool is_unseen(const Move *move, const char *path)
{
    g_autofree char *entry = layout_entry_of(path);
    g_autofree char *description = entry ? fs_join(entry, ".cm/meta.json") : NULL;
    const char *decisive =
        entry && !git_index_get_bypath(move->index, path, 0) ? description : path;
    g_autofree char *place = place_of(move, decisive);

    return sparse_leaves_out(move->index, decisive) && !fs_is_present(place);
}

static bool plan_move(Move *move, GError **err)
{
    size_t count = git_diff_num_deltas(move->diff);
    g_autoptr(Changes) uncommitted = NULL;

    for (size_t i = 0; i < count; i++) {
        const git_diff_delta *delta = git_diff_get_delta(move->diff, i);
        if (!path_is_tame(delta->new_file.path))
            return fail(err, "the remote has a file named %s, which git does not allow",
                        delta->new_file.path);
        if (delta->status == GIT_DELTA_DELETED)
            g_hash_table_add(move->removed, (void *)delta->old_file.path);
    }
    for (size_t i = 0; i < count; i++) {
        const git_diff_delta *delta = git_diff_get_delta(move->diff, i);
        if (is_unseen(move, delta->new_file.path)) {
            g_hash_table_add(move->unseen, (void *)delta->new_file.path);
            continue;
        }
        if (!is_submodule(delta) && !plan_file(move, delta, err))
            return false;
        if (delta->status == GIT_DELTA_ADDED)
            check_entry_remains(move, delta->new_file.path);
        if (delta->status != GIT_DELTA_DELETED || !layout_is_description(delta->old_file.path))
            continue;
        if (!uncommitted && !(uncommitted = changes_find(move->clone, err)))
            return false;
        check_removed_entry(move, delta->old_file.path, uncommitted->paths);
    }
    return clashes_check(
        move->clashes, "Undo those changes, or move them aside (`ckx mv` renames an entry).", err);
}

static bool write_drafts(const Move *move, const char *draft, GError **err)
{
    for (guint i = 0; i < move->steps->len; i++) {
        const Step *step = &g_array_index(move->steps, Step, i);
        g_autofree char *path = fs_join(draft, step->path);
        if (step->version.mode &&
            !blob_write(move->clone->git, &step->version.id, step->version.mode, path, err))
            return false;
    }
    return true;
}

static bool remove_file(const Move *move, const char *path, GError **err)
{
    g_autofree char *place = place_of(move, path);
    const char *top_end = place + strlen(move->clone->repo->path);

    if (!fs_remove_tree(place, err))
        return false;
    do
        *strrchr(place, '/') = '\0';
    while (*top_end && rmdir(place) == 0);
    return true;
}

static bool is_plain_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/*
 * A folder that the repo lacks moves in whole. Hidden names sort first, so aliases lead. Files
 * follow folders: seen without its recording, a point file would pass for CK's own.
 */
static bool move_in(const char *from, const char *to, GError **err)
{
    g_autoptr(GPtrArray) names = fs_list(from);

    for (int folders = 1; folders >= 0; folders--) {
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *source = fs_join(from, names->pdata[i]),
                            *target = fs_join(to, names->pdata[i]);
            if (!fs_is_present(source) || is_plain_folder(source) != folders)
                continue;
            if (!folders)
                rmdir(target); /* git does not know of an empty folder */
            if (!(folders && is_plain_folder(target)
                      ? move_in(source, target, err)
                      : rename(source, target) == 0 || fail_errno(err, "cannot write %s", target)))
                return false;
        }
    }
    return fs_sync(to, err);
}

static bool remove_files(const Move *move, GError **err)
{
    for (guint i = 0; i < move->orphans->len; i++) {
        if (!git_index_get_bypath(move->index, move->orphans->pdata[i], 0) &&
            !remove_file(move, move->orphans->pdata[i], err))
            return false;
    }
    /* In git's order an entry's .cm comes first, so the entry is gone before its other files. */
    for (guint i = 0; i < move->steps->len; i++) {
        const Step *step = &g_array_index(move->steps, Step, i);
        if (!step->version.mode && !remove_file(move, step->path, err))
            return false;
    }
    return true;
}

/* With a file's dates in the index, later commands need not read it again. */
static void copy_status(const Move *move, git_index_entry *entry)
{
    g_autofree char *place = place_of(move, entry->path);
    struct stat status;

    if (layout_is_description(entry->path) || lstat(place, &status) != 0)
        return; /* a description may hold uncommitted tags */
    entry->ctime = (git_index_time){(int32_t)status.st_ctime, status.st_ctim.tv_nsec};
    entry->mtime = (git_index_time){(int32_t)status.st_mtime, status.st_mtim.tv_nsec};
    entry->ino = status.st_ino;
    entry->uid = status.st_uid;
    entry->gid = status.st_gid;
    entry->file_size = status.st_size;
}

static bool update_index(const Move *move, GError **err)
{
    const char *what = "write git's index";

    for (size_t i = 0; i < git_diff_num_deltas(move->diff); i++) {
        const git_diff_file *file = &git_diff_get_delta(move->diff, i)->new_file;
        git_index_entry entry = {.path = file->path, .id = file->id, .mode = file->mode};
        if (g_hash_table_contains(move->unseen, file->path))
            entry.flags_extended = GIT_INDEX_ENTRY_SKIP_WORKTREE;
        copy_status(move, &entry);
        if (!library_ok(file->mode ? git_index_add(move->index, &entry)
                                   : git_index_remove_bypath(move->index, file->path),
                        what, err))
            return false;
    }
    return library_ok(git_index_write(move->index), what, err);
}

static bool carry_out(const Move *move, const git_oid *from, const git_oid *to, GError **err)
{
    const Clone *clone = move->clone;
    g_autofree char *intent_path = clone_private_path(clone, INTENT_FILE);
    g_autoptr(Scratch) draft = scratch_new(clone->repo->path, err);
    g_autofree char *old = id_text(from), *new = id_text(to);
    g_autoptr(cJSON) intent = intent_json(&(Intent){old, new});
    git_oid head = clone_head(clone);

    return draft && write_drafts(move, draft, err) && fs_sync_tree(draft, err) &&
           interrupt_check(err) && json_write_file(intent_path, intent, JSON_COMPACT, err) &&
           remove_files(move, err) && move_in(draft, clone->repo->path, err) &&
           update_index(move, err) && clone_move_head(clone, &head, to, "ckx pull", err) &&
           fs_remove_tree(intent_path, err);
}

bool worktree_advance(const Clone *clone, const git_oid *from, const git_oid *to, bool distrust,
                      GError **err)
{
    g_autoptr(git_tree) before = tree_of_commit(clone->git, from, err);
    g_autoptr(git_tree) after = before ? tree_of_commit(clone->git, to, err) : NULL;
    g_autoptr(git_diff) diff = trees_compare(clone->git, before, after, err);
    g_autoptr(git_index) index = diff ? clone_index(clone, err) : NULL;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    g_autoptr(GPtrArray) orphans = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) removed = g_hash_table_new(g_str_hash, g_str_equal),
                          unseen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(cJSON) clashes = cJSON_CreateObject();
    Move move = {clone, diff, index, steps, orphans, removed, unseen, clashes};

    /* No recording may begin, and no name change, between the plan and the move. */
    g_autoptr(RepoLocks) locks = index ? repo_lock(clone->repo, err) : NULL;
    return locks && plan_move(&move, err) && (!distrust || repo_distrust(clone->repo, err)) &&
           carry_out(&move, from, to, err);
}

bool worktree_recover(const Clone *clone, GError **err)
{
    g_autofree char *path = clone_private_path(clone, INTENT_FILE);
    g_autoptr(cJSON) stored = json_read_object(path, NULL);
    g_autoptr(Intent) intent = intent_read(stored);
    git_oid from = {0}, to, head = clone_head(clone);

    if (intent->from)
        git_oid_fromstr(&from, intent->from);
    if (!intent->to || git_oid_fromstr(&to, intent->to) != 0 || !git_oid_equal(&from, &head))
        return fs_remove_tree(path, err);
    return worktree_advance(clone, &from, &to, false, err) ||
           fail_in(err, "an earlier pull was cut short, and cannot be finished: ");
}
