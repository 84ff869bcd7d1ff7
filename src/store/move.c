#include "store/move.h"

#include <errno.h>

#include "base/fields.h"
#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/text.h"
#include "store/alias.h"
#include "store/batch.h"
#include "store/place.h"

/* UID's alias file must name the new folder from the moment that there is one. */
static bool rename_in_module(Entry *entry, const Entry *moved, GError **err)
{
    g_autofree char *dir = module_dir(entry);
    g_autofree char *by_uid = alias_path(dir, 'u', moved->uid);
    g_autoptr(Scratch) stage = scratch_beside(entry, err);
    g_autoptr(Batch) batch = batch_new();

    if (!stage || !alias_write(stage, moved->name, moved->uid, err))
        return false;

    g_autofree char *staged = alias_path(stage, 'u', moved->uid);
    batch_use(batch, stage);
    batch_add(batch, entry->path, moved->path);
    batch_add(batch, staged, by_uid);
    return alias_write_name(dir, moved->name, moved->uid, err) && batch_run(batch, err);
}

/* The original goes first, and only once its copy is whole, so that there are never two. */
static bool move_between_disks(Entry *entry, const Entry *moved, GError **err)
{
    g_auto(Fd) lock = fs_lock(entry->path, err);
    g_autoptr(Scratch) stage = lock >= 0 ? scratch_beside(moved, err) : NULL;
    g_autoptr(Scratch) bin = stage ? scratch_beside(entry, err) : NULL;
    g_autoptr(Batch) batch = batch_new();

    if (!bin)
        return false;

    g_autofree char *copy = fs_join(stage, "entry"), *binned = fs_join(bin, "entry");
    batch_use(batch, stage);
    batch_use(batch, bin);
    batch_add(batch, entry->path, binned);
    batch_add(batch, copy, moved->path);
    return fs_copy_exactly(entry->path, copy, err) && batch_run(batch, err);
}

static bool relocate(Entry *entry, const Entry *moved, GError **err)
{
    if (moved->repo == entry->repo && text_equal(moved->module, entry->module) &&
        !is_uid(moved->name))
        return rename_in_module(entry, moved, err);
    if (!place_name(moved, err))
        return false;
    if (rename(entry->path, moved->path) == 0)
        return fs_sync_parent(moved->path, err) && fs_sync_parent(entry->path, err);
    return errno == EXDEV ? move_between_disks(entry, moved, err)
                          : fail_errno(err, "cannot move %s to %s", entry->path, moved->path);
}

Entry *entry_move(Entry *entry, const Cid *to, EntryGuard *guard, GError **err)
{
    g_autoptr(Cid) cid = place_destination(entry, to);

    if (!entry_check_changeable(entry, err))
        return NULL;

    g_autoptr(Entry) moved = place_choose(entry->store, cid, err);
    if (!moved)
        return NULL;

    const char *uid = entry_uid(entry);
    g_free(moved->uid);
    moved->uid = g_strdup(is_uid(moved->name) ? moved->name : uid);

    g_autoptr(RepoLocks) locks = repos_lock((const Repo *[]){entry->repo, moved->repo}, 2, err);
    if (!locks || !entry_check_present(entry, err) || !guard(entry, err) ||
        !place_check_free(moved, entry->path, err))
        return NULL;

    bool done = relocate(entry, moved, err);
    /* A move that the next command will finish has no folder yet, but needs its name. */
    if (done || fs_exists(entry->path))
        place_forget_name(done ? entry : moved);
    return done ? g_steal_pointer(&moved) : NULL;
}

static bool remove_together(const GPtrArray *entries)
{
    g_autoptr(GHashTable) bins =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)scratch_free);
    g_autoptr(Batch) batch = batch_new();

    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        g_autofree char *dir = module_dir(entry), *number = g_strdup_printf("%u", i);
        Scratch *bin = g_hash_table_lookup(bins, dir);
        if (!bin) {
            if (!(bin = scratch_beside(entry, NULL)))
                return false;
            g_hash_table_insert(bins, g_steal_pointer(&dir), bin);
            batch_use(batch, bin);
        }

        g_autofree char *binned = fs_join(bin, number);
        batch_add(batch, entry->path, binned);
    }
    return batch_run(batch, NULL);
}

static bool remove_from_repos(const GPtrArray *entries, EntryGuard *guard, GError **err)
{
    g_autoptr(GPtrArray) repos = g_ptr_array_new();

    LIST_EACH (Entry, entry, entries) {
        entry_uid(entry);
        if (g_ptr_array_find(repos, entry->repo, NULL))
            continue;
        if (!repo_ready_for_writing(entry->repo, err))
            return false;
        g_ptr_array_add(repos, (void *)entry->repo);
    }

    g_autoptr(RepoLocks) locks = repos_lock((const Repo *const *)repos->pdata, repos->len, err);
    if (!locks)
        return false;
    for (guint i = 0; guard && i < entries->len; i++) {
        if (!guard(entries->pdata[i], err))
            return false;
    }

    /* Going together takes a little space; on a full disk they go one by one, which takes none. */
    bool gone = entries->len > 1 && remove_together(entries);
    LIST_EACH (Entry, entry, entries) {
        if (!gone && !fs_discard(entry->path, err))
            return false;
        place_forget_name(entry);
    }
    return true;
}

bool entries_remove(const GPtrArray *entries, EntryGuard *guard, GError **err)
{
    g_autoptr(GPtrArray) plain = g_ptr_array_new();

    LIST_EACH (Entry, entry, entries) {
        if (!text_equal(entry->module, "repo"))
            g_ptr_array_add(plain, entry);
    }
    if (!remove_from_repos(plain, guard, err))
        return false;
    LIST_EACH (const Entry, entry, entries) {
        if (text_equal(entry->module, "repo") &&
            ((guard && !guard(entry, err)) || !repo_remove(entry->repo, err)))
            return false;
    }
    return true;
}

bool entry_remove(Entry *entry, GError **err)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();

    g_ptr_array_add(entries, entry);
    return entries_remove(entries, NULL, err);
}
