#include "store/entry_folder.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"
#include "store/alias.h"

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

bool entry_exists(const Entry *entry)
{
    g_autofree char *meta = entry_meta_path(entry);
    return fs_exists(meta);
}
