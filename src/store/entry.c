#include "store/entry.h"

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/text.h"
#include "store/alias.h"
#include "store/lookup.h"

#define MAX_INHERITANCE 16

Entry *entry_new(const Store *store, const Repo *repo, const char *module, const char *name)
{
    Entry *entry = g_new(Entry, 1);

    *entry = (Entry){.store = store,
                     .repo = repo,
                     .module = g_strdup(module),
                     .name = g_strdup(name),
                     .path = g_strconcat(repo->path, "/", module, "/", name, NULL)};
    return entry;
}

void entry_free(Entry *entry)
{
    if (!entry)
        return;
    g_free(entry->module);
    g_free(entry->name);
    g_free(entry->path);
    g_free(entry->uid);
    cJSON_Delete(entry->meta);
    g_free(entry);
}

char *entry_cid(const Entry *entry)
{
    if (text_equal(entry->module, "repo"))
        return g_strconcat("repo:", entry->name, NULL);
    return g_strconcat(entry->repo->name, ":", entry->module, ":", entry->name, NULL);
}

char *entry_meta_path(const Entry *entry)
{
    g_autofree char *path = fs_join(entry->path, ".cm/meta.json");

    if (fs_exists(path))
        return g_steal_pointer(&path);

    g_autofree char *old_name = fs_join(entry->path, ".cm/data.json");
    return fs_exists(old_name) ? g_steal_pointer(&old_name) : g_steal_pointer(&path);
}

static cJSON *read_with_base(const Entry *entry, int depth, GError **err)
{
    g_autofree char *path = entry_meta_path(entry);
    g_autoptr(cJSON) meta = json_read_object(path, err);
    const char *base_name = json_text(meta, "_base_entry");

    if (text_is_empty(base_name))
        return g_steal_pointer(&meta);
    if (depth == MAX_INHERITANCE) {
        error_set(err, CKX_FAILED, "%s: _base_entry leads in a circle", path);
        return NULL;
    }

    g_autoptr(Entry) base = store_find_in(entry->store, entry->module, base_name, err);
    if (!base) {
        g_prefix_error(err, "%s: _base_entry: ", path);
        return NULL;
    }

    cJSON *merged = read_with_base(base, depth + 1, err);
    if (merged)
        json_merge(merged, meta);
    return merged;
}

const cJSON *entry_meta(Entry *entry, GError **err)
{
    if (!entry->meta)
        entry->meta = read_with_base(entry, 0, err);
    return entry->meta;
}

cJSON *entry_read_extra(const Entry *entry, const char *file)
{
    g_autofree char *path = fs_join(entry->path, ".cm", file);
    cJSON *extra = read_optional_json(path);
    return extra ? extra : cJSON_CreateObject();
}

const char *entry_uid(Entry *entry)
{
    if (entry->uid)
        return entry->uid;

    g_autofree char *dir = g_path_get_dirname(entry->path);
    /* A bundle's copy must not take over the envs that the original has installed. */
    bool apart = entry->repo->bundled && g_strv_contains(WORDS("package", "soft"), entry->module);
    entry->uid = apart ? NULL : alias_to_uid(dir, entry->name);
    if (!entry->uid) {
        /* A folder made or renamed by hand has no alias files, and still needs a stable UID. */
        g_autofree char *cid = entry_cid(entry);
        g_autoptr(cJSON) seed = cJSON_CreateString(cid);
        entry->uid = uid_from_json(seed);
    }
    return entry->uid;
}

void entry_identify(Entry *entry, cJSON *into)
{
    g_autofree char *module_uid = NULL;

    store_module(entry->store, entry->module, NULL, &module_uid, NULL);
    json_set_text(into, "repo_uoa", entry->repo->name);
    json_set_text(into, "repo_uid", entry->repo->uid);
    json_set_text(into, "module_uoa", entry->module);
    json_set_text(into, "module_uid", module_uid ? module_uid : "");
    json_set_text(into, "data_uoa", entry->name);
    json_set_text(into, "data_uid", entry_uid(entry));
    json_set_text(into, "path", entry->path);
}

bool meta_has_tags(const cJSON *meta, const char *const *tags)
{
    const cJSON *present = json_get(meta, "tags");
    g_auto(GStrv) spelled = cJSON_IsString(present) ? json_words(present) : NULL;

    for (; tags && *tags; tags++) {
        if (spelled ? !g_strv_contains(AS_WORDS(spelled), *tags) : !json_has_text(present, *tags))
            return false;
    }
    return true;
}

bool meta_may_have_plan(const cJSON *meta)
{
    return json_get(meta, "plan") || json_get(meta, "_base_entry");
}

/* In source_files, dataset_files, run_input_files and the like. */
bool description_lists_file(const cJSON *node, const char *relative)
{
    JSON_EACH (member, node) {
        g_auto(GStrv) names = member->string && g_str_has_suffix(member->string, "_files")
                                  ? json_words(member)
                                  : NULL;
        if (names ? g_strv_contains(AS_WORDS(names), relative)
                  : description_lists_file(member, relative))
            return true;
    }
    return false;
}

bool entry_file_is_private(const char *entry_dir, const char *relative)
{
    if (text_after(relative, ".cm/"))
        return false;

    g_autofree char *path = fs_join(entry_dir, relative);
    if (!file_is_private(relative, path))
        return false;

    g_autofree char *meta_path = entry_meta_path(&(Entry){.path = (char *)entry_dir});
    g_autoptr(cJSON) meta = json_read_object(meta_path, NULL);
    return !description_lists_file(meta, relative);
}

bool entry_check_trust(const Entry *entry, bool consent, GError **err)
{
    if (consent || repo_is_trusted(entry->repo))
        return true;

    g_autofree char *cid = entry_cid(entry);
    g_autofree char *warning = g_strdup_printf(
        "%s comes from an imported repo, and this would run its code (see %s)", cid, entry->path);
    g_autofree char *question =
        g_strdup_printf("%s.\nTrust repo:%s from now on?", warning, entry->repo->name);
    if (can_ask() && ask_yes(question))
        return repo_trust(entry->repo, err);
    return fail(err, "%s; add --trust to go ahead", warning);
}
