#include "store/edit.h"

#include <errno.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/text.h"
#include "store/alias.h"

cJSON *control_object(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%f");
    g_auto(GStrv) version = g_strsplit(PACKAGE_VERSION, ".", -1);
    cJSON *control = cJSON_CreateObject();

    json_set_text(control, "engine", "ckx");
    json_set_text(control, "iso_datetime", date);
    json_set(control, "version", json_from_words(AS_WORDS(version)));
    return control;
}

static char *module_dir(const Entry *entry)
{
    return g_path_get_dirname(entry->path);
}

static Scratch *scratch_beside(const Entry *entry, GError **err)
{
    g_autofree char *hidden = fs_join(entry->repo->path, entry->module, ".cm");
    return scratch_new(hidden, err);
}

/* Where a new entry would go, with its module in place. */
static Entry *prepare_place(const Store *store, const Cid *cid, GError **err)
{
    g_autofree char *module = NULL, *module_uid = NULL, *uid = uid_random();
    const char *name = cid->entry ? cid->entry : uid;
    const Repo *repo = store_repo(store, cid->repo, err);

    if (!repo || !alias_check(name, err) || !alias_check(cid->module, err) ||
        !store_module(store, cid->module, &module, &module_uid, err))
        return NULL;
    if (text_equal(module, "repo")) {
        error_set(err, CKX_USAGE, "a repo can only be added, listed and removed");
        return NULL;
    }
    if (!repo_ready_for_writing(repo, err) || !alias_write(repo->path, module, module_uid, err))
        return NULL;

    g_autofree char *folder = is_uid(name) ? g_ascii_strdown(name, -1) : g_strdup(name);
    Entry *entry = entry_new(store, repo, module, folder);
    entry->uid = g_strdup(is_uid(folder) ? folder : uid);
    return entry;
}

Draft *draft_new(const Store *store, const Cid *cid, GError **err)
{
    g_autoptr(Draft) draft = g_new0(Draft, 1);

    draft->entry = prepare_place(store, cid, err);
    draft->dir = draft->entry ? scratch_beside(draft->entry, err) : NULL;
    return draft->dir ? g_steal_pointer(&draft) : NULL;
}

void draft_free(Draft *draft)
{
    entry_free(draft->entry);
    scratch_free(draft->dir);
    g_free(draft);
}

static bool write_cm_file(const char *dir, const char *name, const cJSON *content, GError **err)
{
    g_autofree char *path = fs_join(dir, ".cm", name);
    return json_write_file(path, content, JSON_INDENT, err);
}

static bool write_description(const Draft *draft, const cJSON *meta, const char *title,
                              GError **err)
{
    Entry *entry = draft->entry;
    g_autofree char *cm = fs_join(draft->dir, ".cm"), *module_uid = NULL;
    g_autofree char *info_path = fs_join(cm, "info.json"), *desc_path = fs_join(cm, "desc.json");
    g_autoptr(cJSON) info = json_read_object(info_path, NULL);

    if (!info) {
        info = cJSON_CreateObject();
        json_set(info, "control", control_object());
    }
    store_module(entry->store, entry->module, NULL, &module_uid, NULL);
    json_set_text(info, "backup_data_uid", entry->uid);
    json_set_text(info, "backup_module_uid", module_uid);
    json_set_text(info, "backup_module_uoa", entry->module);
    json_set_text(info, "data_name", title ? title : entry->name);
    if (!fs_make_dirs(cm, err) || (meta && !write_cm_file(draft->dir, "meta.json", meta, err)) ||
        !write_cm_file(draft->dir, "info.json", info, err) ||
        (!fs_exists(desc_path) && !fs_write(desc_path, "{}\n", 3, FS_DERIVED, err)))
        return false;
    return fs_sync_tree(draft->dir, err);
}

static bool check_free(const Entry *entry, const char *moving_from, GError **err)
{
    g_autofree char *dir = module_dir(entry), *cid = entry_cid(entry);
    g_autofree char *twin = alias_folder_of(dir, entry->uid);
    g_autofree char *twin_path = twin ? fs_join(dir, twin) : NULL;

    if (fs_exists(entry->path))
        return fail(err, "%s exists already", cid);
    if (twin && !text_equal(twin_path, moving_from))
        return fail(err, "cannot create %s: its UID belongs to %s", cid, twin);
    return true;
}

/* Alias files go first: one that points nowhere is harmless, a folder without them is not. */
static bool put_in_place(const Entry *entry, const char *from, GError **err)
{
    g_autofree char *dir = module_dir(entry), *hidden = fs_join(dir, ".cm");
    g_auto(Fd) lock = fs_make_dirs(hidden, err) ? fs_lock(dir, err) : -1;

    return lock >= 0 && check_free(entry, from, err) &&
           alias_write(dir, entry->name, entry->uid, err) && fs_rename(from, entry->path, err);
}

Entry *draft_publish(Draft *draft, const cJSON *meta, const char *title, GError **err)
{
    if (!write_description(draft, meta, title, err) || !put_in_place(draft->entry, draft->dir, err))
        return NULL;
    return g_steal_pointer(&draft->entry);
}

Entry *store_add(const Store *store, const Cid *cid, const cJSON *meta, const char *title,
                 GError **err)
{
    g_autoptr(Draft) draft = draft_new(store, cid, err);
    return draft ? draft_publish(draft, meta, title, err) : NULL;
}

Entry *store_find_or_add(const Store *store, const Cid *cid, const cJSON *meta, const char *title,
                         GError **err)
{
    g_autoptr(Cid) exact = cid_new(cid->repo ? cid->repo : "local", cid->module, cid->entry);
    g_autoptr(GError) refusal = NULL;

    if (!alias_check(cid->entry, err))
        return NULL;
    /* The second look finds the entry if another process added it in between. */
    for (int look = 0; look < 2; look++) {
        g_autoptr(GPtrArray) found = store_list(store, exact, err);
        if (!found)
            return NULL;
        if (found->len)
            return g_ptr_array_steal_index(found, 0);

        Entry *added = look ? NULL : store_add(store, exact, meta, title, &refusal);
        if (added)
            return added;
    }
    g_propagate_error(err, g_steal_pointer(&refusal));
    return NULL;
}

typedef void MetaChange(cJSON *meta, const void *data);

static bool change_meta(Entry *entry, MetaChange *change, const void *data, bool keep, GError **err)
{
    if (text_equal(entry->module, "repo"))
        return fail_usage(err, "a repo can only be added, listed and removed");

    g_auto(Fd) lock = repo_ready_for_writing(entry->repo, err) ? fs_lock(entry->path, err) : -1;
    if (lock < 0)
        return false;

    g_autofree char *path = entry_meta_path(entry);
    g_autoptr(cJSON) before = json_read_object(path, keep ? err : NULL);
    if (!before && keep)
        return false;

    g_autoptr(cJSON) after = keep ? json_copy(before) : cJSON_CreateObject();
    change(after, data);
    g_clear_pointer(&entry->meta, cJSON_Delete);
    return json_equal(before, after) || json_write_file(path, after, JSON_INDENT, err);
}

static void merge_changes(cJSON *meta, const void *changes)
{
    json_merge(meta, changes);
}

bool entry_update(Entry *entry, const cJSON *changes, bool replace, GError **err)
{
    return change_meta(entry, merge_changes, changes, !replace, err);
}

void meta_add_tags(cJSON *meta, const char *const *added)
{
    if (!*added)
        return;

    g_auto(GStrv) present = json_words(json_get(meta, "tags"));
    cJSON *tags = json_set(meta, "tags", json_from_words(AS_WORDS(present)));

    for (; *added; added++)
        json_push_unique(tags, *added);
}

static void add_tags(cJSON *meta, const void *tags)
{
    meta_add_tags(meta, tags);
}

bool entry_add_tags(Entry *entry, const char *const *tags, GError **err)
{
    return !tags || !*tags || change_meta(entry, add_tags, tags, true, err);
}

/* What the destination leaves out stays as it is, except that nothing goes to the built-in repo. */
static Cid *destination(const Entry *entry, const Cid *to)
{
    const char *repo = entry->repo->built_in ? "local" : entry->repo->name;
    return cid_new(to->repo ? to->repo : repo, to->module ? to->module : entry->module,
                   to->entry ? to->entry : entry->name);
}

static Entry *copy_as(Entry *entry, const Cid *to, const char *uid, GError **err)
{
    g_autoptr(Cid) cid = destination(entry, to);
    g_autoptr(Draft) draft = draft_new(entry->store, cid, err);

    if (!draft)
        return NULL;
    if (uid) {
        g_free(draft->entry->uid);
        draft->entry->uid = g_strdup(uid);
    }
    if (!check_free(draft->entry, NULL, err) || !fs_copy_tree(entry->path, draft->dir, err))
        return NULL;
    return draft_publish(draft, NULL, NULL, err);
}

Entry *entry_copy(Entry *entry, const Cid *to, GError **err)
{
    return copy_as(entry, to, NULL, err);
}

static void forget_alias(Entry *entry)
{
    g_autofree char *dir = module_dir(entry);
    G_GNUC_UNUSED g_auto(Fd) lock = fs_lock(dir, NULL);

    /* Another process may have taken the name in the meantime. */
    if (!fs_exists(entry->path))
        alias_remove(dir, entry->name, entry_uid(entry));
}

Entry *entry_move(Entry *entry, const Cid *to, GError **err)
{
    g_autoptr(Cid) cid = destination(entry, to);

    if (!repo_ready_for_writing(entry->repo, err))
        return NULL;

    g_autoptr(Entry) moved = prepare_place(entry->store, cid, err);
    if (!moved)
        return NULL;

    const char *uid = is_uid(moved->name) ? moved->name : entry_uid(entry);
    if (moved->repo != entry->repo) {
        /* Repos may be on different disks, so the copy is complete before the original goes. */
        g_autoptr(Entry) copy = copy_as(entry, cid, uid, err);
        return copy && entry_remove(entry, err) ? g_steal_pointer(&copy) : NULL;
    }
    entry_uid(entry);
    g_free(moved->uid);
    moved->uid = g_strdup(uid);
    if (!put_in_place(moved, entry->path, err))
        return NULL;
    forget_alias(entry);
    return g_steal_pointer(&moved);
}

bool entry_remove(Entry *entry, GError **err)
{
    if (text_equal(entry->module, "repo"))
        return repo_remove(entry->repo, err);

    g_autoptr(Scratch) bin =
        repo_ready_for_writing(entry->repo, err) ? scratch_beside(entry, err) : NULL;
    if (!bin)
        return false;

    g_autofree char *binned = fs_join(bin, "entry");
    entry_uid(entry);
    if (rename(entry->path, binned) != 0 && errno != ENOENT)
        return fail_errno(err, "cannot remove %s", entry->path);
    forget_alias(entry);
    return true;
}
