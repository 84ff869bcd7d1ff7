#include "store/edit.h"

#include <string.h>

#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "store/descriptor.h"
#include "store/place.h"
#include "store/utf16.h"

static EntryControl *control_new(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    EntryControl *control = g_new(EntryControl, 1);

    *control = (EntryControl){.engine = g_strdup("ckx"),
                              .iso_datetime = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%f"),
                              .version = g_strsplit(PACKAGE_VERSION, ".", -1)};
    return control;
}

Draft *draft_new(const Store *store, const Cid *cid, GError **err)
{
    g_autoptr(Draft) draft = g_new0(Draft, 1);

    draft->entry = place_choose(store, cid, err);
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

static bool write_description(const char *dir, const Entry *place, const cJSON *meta,
                              const char *title, GError **err)
{
    g_autofree char *cm = fs_join(dir, ".cm"), *module_uid = NULL;
    g_autofree char *info_path = fs_join(cm, "info.json"), *desc_path = fs_join(cm, "desc.json");

    /* It would be replaced unread. */
    if (utf16_is_json(info_path))
        return fail(err, "the entry's .cm/info.json is UTF-16; run `ckx check --repair` first");

    g_autoptr(cJSON) copied = read_optional_json(info_path);
    g_autoptr(EntryInfo) before = entry_info_read(copied);

    if (!copied)
        before->control = control_new();
    store_module(place->store, place->module, NULL, &module_uid, NULL);

    g_autoptr(cJSON) info = entry_info_json(
        &(EntryInfo){.control = before->control,
                     .backup_data_uid = place->uid,
                     .backup_module_uid = module_uid ? module_uid : before->backup_module_uid,
                     .backup_module_uoa = place->module,
                     .data_name = title ? (char *)title : place->name,
                     .extra = before->extra});
    return fs_make_dirs(cm, err) && (!meta || write_cm_file(dir, "meta.json", meta, err)) &&
           write_cm_file(dir, "info.json", info, err) &&
           (fs_exists(desc_path) || fs_write(desc_path, "{}\n", 3, FS_DERIVED, err));
}

bool draft_publish_at(const Draft *draft, Entry *place, const cJSON *meta, const char *title,
                      GError **err)
{
    if (!is_uid(place->name))
        memmove(place->uid, draft->entry->uid, UID_LENGTH);
    if (!place_check_free(place, NULL, err))
        return false;
    if (write_description(draft->dir, place, meta, title, err) && place_name(place, err) &&
        fs_publish(draft->dir, place->path, err))
        return true;
    place_forget_name(place);
    return false;
}

Entry *draft_publish(Draft *draft, const cJSON *meta, const char *title, GError **err)
{
    g_autoptr(RepoLocks) locks = repo_lock(draft->entry->repo, err);

    return locks && draft_publish_at(draft, draft->entry, meta, title, err)
               ? g_steal_pointer(&draft->entry)
               : NULL;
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

bool entry_update(Entry *entry, const cJSON *changes, const char *const *tags, bool replace,
                  GError **err)
{
    g_auto(Fd) lock = entry_check_changeable(entry, err) ? fs_lock(entry->path, err) : -1;

    if (lock < 0)
        return false;

    g_autofree char *path = entry_meta_path(entry);
    g_autoptr(cJSON) before = json_read_object(path, replace ? NULL : err);
    if (!before && !replace)
        return false;

    g_autoptr(cJSON) after = replace ? cJSON_CreateObject() : json_copy(before);
    json_merge(after, changes);
    meta_add_tags(after, tags);
    g_clear_pointer(&entry->meta, cJSON_Delete);
    return json_equal(before, after) || json_write_file(path, after, JSON_INDENT, err);
}

Entry *entry_copy(Entry *entry, const Cid *to, GError **err)
{
    g_autoptr(Cid) cid = place_destination(entry, to);
    g_autoptr(Draft) draft = draft_new(entry->store, cid, err);

    return draft && place_check_free(draft->entry, NULL, err) &&
                   fs_copy_tree(entry->path, draft->dir, err)
               ? draft_publish(draft, NULL, NULL, err)
               : NULL;
}
