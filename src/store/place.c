#include "store/place.h"

#include "base/hash.h"
#include "base/text.h"
#include "store/alias.h"

static void release(void *lock)
{
    fd_close(*(Fd *)lock);
}

RepoLocks *repos_lock(const Repo *const *repos, guint count, GError **err)
{
    g_autoptr(GPtrArray) dirs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(RepoLocks) locks = g_array_new(false, false, sizeof(Fd));

    g_array_set_clear_func(locks, release);
    for (guint i = 0; i < count; i++) {
        g_autofree char *dir = fs_join(repos[i]->path, ".cm");
        if (!fs_make_lasting_dirs(dir, err))
            return NULL;

        /* One folder may be registered under two names. */
        char *real = fs_real_path(dir);
        g_ptr_array_add(dirs, real ? real : g_steal_pointer(&dir));
    }
    g_ptr_array_sort(dirs, text_pointer_compare);
    for (guint i = 0; i < dirs->len; i++) {
        if (i && text_equal(dirs->pdata[i], dirs->pdata[i - 1]))
            continue;

        Fd lock = fs_lock(dirs->pdata[i], err);
        if (lock < 0)
            return NULL;
        g_array_append_val(locks, lock);
    }
    return g_steal_pointer(&locks);
}

bool entry_check_present(const Entry *entry, GError **err)
{
    g_autofree char *cid = entry_cid(entry);

    if (fs_is_dir(entry->path))
        return true;
    error_set(err, CKX_NOT_FOUND, "%s has just been moved or removed", cid);
    return false;
}

char *module_dir(const Entry *entry)
{
    return g_path_get_dirname(entry->path);
}

Scratch *scratch_beside(const Entry *entry, GError **err)
{
    g_autofree char *dir = module_dir(entry);
    g_autofree char *hidden = fs_join(fs_is_dir(dir) ? dir : entry->repo->path, ".cm");
    return scratch_new(hidden, err);
}

bool entry_check_changeable(const Entry *entry, GError **err)
{
    return text_equal(entry->module, "repo")
               ? fail_usage(err, "a repo can only be added, listed and removed")
               : repo_ready_for_writing(entry->repo, err);
}

Cid *place_destination(const Entry *entry, const Cid *to)
{
    const char *repo = entry->repo->built_in ? "local" : entry->repo->name;
    return cid_new(to->repo ? to->repo : repo, to->module ? to->module : entry->module,
                   to->entry ? to->entry : entry->name);
}

Entry *place_choose(const Store *store, const Cid *cid, GError **err)
{
    g_autofree char *module = NULL, *uid = uid_random();
    const char *name = cid->entry ? cid->entry : uid;
    const Repo *repo = store_repo(store, cid->repo, err);

    if (!repo || !alias_check(name, err) || !alias_check(cid->module, err) ||
        !store_module(store, cid->module, &module, NULL, err))
        return NULL;

    g_autofree char *folder = is_uid(name) ? g_ascii_strdown(name, -1) : g_strdup(name);
    g_autoptr(Entry) place = entry_new(store, repo, module, folder);
    place->uid = g_strdup(is_uid(folder) ? folder : uid);
    return entry_check_changeable(place, err) ? g_steal_pointer(&place) : NULL;
}

bool place_check_free(const Entry *place, const char *moving_from, GError **err)
{
    g_autofree char *dir = module_dir(place), *cid = entry_cid(place);
    g_autofree char *twin = alias_folder_of(dir, place->uid);
    g_autofree char *twin_path = twin ? fs_join(dir, twin) : NULL;

    if (fs_exists(place->path))
        return fail(err, "%s exists already", cid);
    if (twin && !text_equal(twin_path, moving_from))
        return fail(err, "cannot create %s: its UID belongs to %s", cid, twin);
    return true;
}

bool place_name(const Entry *place, GError **err)
{
    g_autofree char *dir = module_dir(place), *module_uid = NULL;

    return store_module(place->store, place->module, NULL, &module_uid, err) &&
           alias_write(place->repo->path, place->module, module_uid, err) &&
           alias_write(dir, place->name, place->uid, err);
}

void place_forget_name(const Entry *place)
{
    g_autofree char *dir = module_dir(place);

    if (!fs_exists(place->path))
        alias_remove(dir, place->name, place->uid);
}
