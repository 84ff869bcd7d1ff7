#include "upkeep/check_aliases.h"

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/text.h"
#include "store/alias.h"
#include "store/git_tree.h"
#include "store/place.h"

typedef struct {
    Audit *audit;
    const Store *store;
    const Repo *repo;
    const char *module, *part; /* a NULL module: the folders are modules */
    char *dir;
    GHashTable *uids;   /* from a name to the UID whose alias-u file gives that name */
    GHashTable *owners; /* from a UID to the folder that has it */
} Folder;

static bool holds_entry(const Folder *folder, const char *module, const char *name)
{
    g_autoptr(Entry) entry = entry_new(folder->store, folder->repo, module, name);
    return name[0] != '.' && entry_exists(entry);
}

static bool needs_uid(const Folder *folder, const char *name)
{
    if (folder->module)
        return holds_entry(folder, folder->module, name);

    g_autofree char *dir = fs_join(folder->dir, name);
    g_autoptr(GPtrArray) names = name[0] == '.' ? g_ptr_array_new() : fs_list(dir);
    for (guint i = 0; i < names->len; i++) {
        if (holds_entry(folder, name, names->pdata[i]))
            return true;
    }
    return false;
}

static char *name_of_uid(const Folder *folder, const char *uid)
{
    g_autofree char *path = alias_path(folder->dir, 'u', uid);
    return fs_read_line(path);
}

/* The UID that is on record apart from the alias files. */
static char *backup_uid(const Folder *folder, const char *name)
{
    char *uid = NULL;

    if (!folder->module)
        return store_module(folder->store, name, NULL, &uid, NULL) ? uid : NULL;

    g_autoptr(Entry) entry = entry_new(folder->store, folder->repo, folder->module, name);
    g_autoptr(cJSON) stored = entry_read_extra(entry, "info.json");
    g_autoptr(EntryInfo) info = entry_info_read(stored);
    return info->backup_data_uid && is_uid(info->backup_data_uid) ? g_strdup(info->backup_data_uid)
                                                                  : NULL;
}

/* Two records that agree outvote the third. NULL if no record gives a UID that is free. */
static char *best_uid(const Folder *folder, const char *name)
{
    g_autofree char *stated = alias_to_uid(folder->dir, name), *backup = backup_uid(folder, name);
    g_autofree char *backups_name = backup ? name_of_uid(folder, backup) : NULL;
    const char *choices[] = {text_equal(backups_name, name) ? backup : NULL, stated,
                             g_hash_table_lookup(folder->uids, name), stated ? NULL : backup};

    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        if (choices[i] && !g_hash_table_contains(folder->owners, choices[i]))
            return g_strdup(choices[i]);
    }
    return NULL;
}

/* For an entry, the UID that ckx has been giving it all along. */
static char *invent_uid(const Folder *folder, const char *name)
{
    g_autoptr(Entry) entry =
        folder->module ? entry_new(folder->store, folder->repo, folder->module, name) : NULL;
    return entry ? g_strdup(entry_uid(entry)) : uid_random();
}

static Fault *check_file(const Folder *folder, char kind, const char *key, const char *expected)
{
    g_autofree char *path = alias_path(folder->dir, kind, key), *found = fs_read_line(path);

    if (text_equal(found, expected))
        return NULL;
    return audit_report(folder->audit, FAULT_REPAIRABLE, path, "%s \"%s\"",
                        found ? "should say" : "is missing, and should say", expected);
}

static void mend(Folder *folder, const char *name)
{
    g_autofree char *uid = best_uid(folder, name), *stated = alias_to_uid(folder->dir, name);
    bool wanted = cid_part_matches(folder->part, name, uid ? uid : stated);

    if (!uid && stated) {
        g_autofree char *path = alias_path(folder->dir, 'a', name);
        if (wanted)
            audit_report(folder->audit, FAULT_DAMAGED, path,
                         "gives the UID of \"%s\"; delete this file, and a repair gives \"%s\" a "
                         "UID of its own",
                         (char *)g_hash_table_lookup(folder->owners, stated), name);
        return;
    }
    if (!uid)
        uid = invent_uid(folder, name);
    g_hash_table_insert(folder->owners, g_strdup(uid), g_strdup(name));
    if (!wanted)
        return;

    Fault *faults[2] = {check_file(folder, 'a', name, uid)};
    g_autoptr(GError) failure = NULL;
    faults[1] = check_file(folder, 'u', uid, name);
    if (!folder->audit->repair)
        return;
    alias_write(folder->dir, name, uid, &failure);
    for (int i = 0; i < 2; i++) {
        if (faults[i])
            fault_repaired(faults[i], failure);
    }
}

static bool is_sound(Folder *folder, const char *name)
{
    g_autofree char *uid = alias_to_uid(folder->dir, name);
    g_autofree char *back = uid && !is_uid(name) ? name_of_uid(folder, uid) : NULL;

    if (!is_uid(name) && !text_equal(back, name))
        return false;
    g_hash_table_insert(folder->owners, g_steal_pointer(&uid), g_strdup(name));
    return true;
}

/* A folder that is there keeps its alias files, whatever is wrong with it. */
static bool is_stale(const Folder *folder, const char *file, const char *content)
{
    const char *name = text_after(file, "alias-a-"), *uid = text_after(file, "alias-u-");

    if ((!name && !uid) || !content || (uid && g_hash_table_contains(folder->owners, uid)))
        return false;

    g_autofree char *path = fs_join(folder->dir, name ? name : content);
    g_autofree char *actual = uid ? alias_to_uid(folder->dir, content) : NULL;
    return !fs_is_present(path) ||
           (actual && text_equal(g_hash_table_lookup(folder->owners, actual), content));
}

static void check_stale(const Folder *folder, const char *hidden, const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = fs_join(hidden, files->pdata[i]), *content = fs_read_line(path);
        if (is_stale(folder, files->pdata[i], content))
            audit_report_untidy(folder->audit, path, "belongs to no folder");
    }
}

void check_aliases(Audit *audit, const Store *store, const Repo *repo, const char *module,
                   const char *part)
{
    g_autofree char *dir = fs_join(repo->path, module), *hidden = fs_join(dir, ".cm");
    g_autoptr(GHashTable) uids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *lock_dir = fs_join(repo->path, ".cm");
    /* Even a look waits for the lock, so that it never sees a name half changed. */
    G_GNUC_UNUSED g_autoptr(RepoLocks) locks =
        audit->repair || fs_is_dir(lock_dir) ? repo_lock(repo, NULL) : NULL;
    g_autoptr(GPtrArray) names = fs_list(dir), files = fs_list(hidden), unsound = g_ptr_array_new();
    Folder folder = {audit, store, repo, module, part, dir, uids, owners};

    for (guint i = 0; i < names->len; i++) {
        if (needs_uid(&folder, names->pdata[i]) && !is_sound(&folder, names->pdata[i]))
            g_ptr_array_add(unsound, names->pdata[i]);
    }
    for (guint i = 0; unsound->len && i < files->len; i++) {
        const char *uid = text_after(files->pdata[i], "alias-u-");
        char *name = uid && is_uid(uid) ? name_of_uid(&folder, uid) : NULL;
        if (name)
            g_hash_table_insert(uids, name, g_strdup(uid));
    }
    for (guint i = 0; i < unsound->len; i++)
        mend(&folder, unsound->pdata[i]);
    /* In a sparse checkout, they may belong to folders that are left out. */
    if (!part && !git_tree_is_sparse(repo->path))
        check_stale(&folder, hidden, files);
}
