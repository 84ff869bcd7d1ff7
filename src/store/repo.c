#include "store/repo.h"

#include <unistd.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/text.h"
#include "store/batch.h"
#include "store/cid.h"
#include "store/descriptor.h"

#define LOCAL_UID "9a3280b14a4285c9"
#define DEFAULT_UID "604419a9fcc7a081"

static void repo_free(void *data)
{
    Repo *repo = data;

    g_free(repo->name);
    g_free(repo->uid);
    g_free(repo->path);
    g_free(repo);
}

static char *slot_of(const char *name)
{
    g_autofree char *repos = path_in_home("repos");
    return fs_join(repos, name);
}

static Repo *append(Store *store, const char *name, const char *uid, char *path)
{
    Repo *repo = g_new(Repo, 1);

    *repo = (Repo){.name = g_strdup(name), .uid = g_strdup(uid), .path = path};
    g_ptr_array_add(store->repos, repo);
    return repo;
}

bool store_uid_is_free(const Store *store, const char *uid)
{
    return uid && is_uid(uid) && !store_repo(store, uid, NULL);
}

static Repo *append_other(Store *store, const char *name)
{
    g_autofree char *slot = slot_of(name);
    g_autofree char *target = g_file_read_link(slot, NULL), *repos = g_path_get_dirname(slot);
    g_autoptr(Descriptor) descriptor = descriptor_of(slot);
    g_autoptr(cJSON) seed = cJSON_CreateString(name);
    g_autofree char *derived = uid_from_json(seed);
    const char *uid = descriptor->uid;

    /* Two clones of one repository have the same descriptor. */
    return append(store, name, store_uid_is_free(store, uid) ? uid : derived,
                  g_canonicalize_filename(target ? target : slot, repos));
}

Store *store_open(void)
{
    batch_recover();

    Store *store = g_new(Store, 1);
    g_autofree char *repos = path_in_home("repos");
    g_autoptr(GPtrArray) names = fs_list(repos);

    store->repos = g_ptr_array_new_with_free_func(repo_free);
    store->local = append(store, "local", LOCAL_UID, slot_of("local"));
    append(store, "default", DEFAULT_UID, path_of_default_repo())->built_in = true;
    LIST_EACH (const char, name, names) {
        if (name[0] != '.' && !g_strv_contains(WORDS("local", "default"), name))
            append_other(store, name);
    }
    return store;
}

void store_free(Store *store)
{
    g_ptr_array_unref(store->repos);
    g_free(store);
}

Repo *store_repo(const Store *store, const char *uoa, GError **err)
{
    g_autoptr(GString) known = g_string_new(NULL);

    if (!uoa)
        return store->local;
    LIST_EACH (Repo, repo, store->repos) {
        if (text_equal(uoa, repo->name) || g_ascii_strcasecmp(uoa, repo->uid) == 0)
            return repo;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", repo->name);
    }
    error_set(err, CKX_NOT_FOUND, "there is no repo \"%s\"; the repos are %s", uoa, known->str);
    return NULL;
}

bool repo_ready_for_writing(const Repo *repo, GError **err)
{
    if (repo->built_in)
        return fail(err, "the built-in repo \"default\" is read-only; copy the entry first, as in "
                         "`ckx cp program:NAME local:program:NAME`");
    if (text_equal(repo->name, "local") && !descriptor_ensure(repo->path, "local", LOCAL_UID, err))
        return false;
    return access(repo->path, W_OK) == 0 ||
           fail_errno(err, "cannot write to repo \"%s\" at %s", repo->name, repo->path);
}

cJSON *repo_describe(const Repo *repo)
{
    g_autoptr(Descriptor) descriptor = descriptor_of(repo->path);
    cJSON *meta = cJSON_CreateObject();

    json_merge(meta, descriptor->dict);
    json_set_text(meta, "path", repo->path);
    json_set_text(meta, "trusted", repo_is_trusted(repo) ? "yes" : "no");
    return meta;
}

static char *trust_marker(const char *name)
{
    g_autofree char *dir = path_in_home("trusted");
    return fs_join(dir, name);
}

bool repo_is_trusted(const Repo *repo)
{
    g_autofree char *marker = trust_marker(repo->name);
    return repo->built_in || repo->bundled || text_equal(repo->name, "local") || fs_exists(marker);
}

static bool write_trust(const char *name, GError **err)
{
    g_autofree char *dir = path_in_home("trusted");
    return fs_make_lasting_dirs(dir, err) && fs_write_text(dir, name, "", err);
}

bool repo_trust(const Repo *repo, GError **err)
{
    return write_trust(repo->name, err);
}

bool store_check_new_repo(const Store *store, const char *name, GError **err)
{
    if (!alias_check(name, err))
        return false;

    g_autofree char *slot = slot_of(name);
    return !(store_repo(store, name, NULL) || fs_is_present(slot)) ||
           fail(err, "repo:%s exists already", name);
}

static bool drop_trust(const char *name, GError **err)
{
    g_autofree char *marker = trust_marker(name);
    return !fs_exists(marker) || (fs_remove_tree(marker, err) && fs_sync_parent(marker, err));
}

bool repo_distrust(const Repo *repo, GError **err)
{
    return drop_trust(repo->name, err);
}

/* Trust is settled before the repo appears; none is inherited from an earlier one of its name. */
static Fd reserve(const Store *store, const char *name, bool trusted, GError **err)
{
    g_autofree char *repos = path_in_home("repos");
    g_auto(Fd) lock = fs_make_lasting_dirs(repos, err) ? fs_lock(repos, err) : -1;

    return lock >= 0 && store_check_new_repo(store, name, err) &&
                   (trusted ? write_trust : drop_trust)(name, err)
               ? fd_steal(&lock)
               : -1;
}

Repo *store_adopt_repo(Store *store, const char *name, const char *draft, bool trusted,
                       GError **err)
{
    g_autofree char *slot = slot_of(name);
    g_auto(Fd) lock = reserve(store, name, trusted, err);

    if (lock < 0 || !descriptor_ensure(draft, name, NULL, err) || !fs_publish(draft, slot, err))
        return NULL;
    return append_other(store, name);
}

Repo *store_adopt_repo_at(Store *store, const char *name, const char *stage, const char *draft,
                          const char *path, bool trusted, GError **err)
{
    g_autofree char *repos = path_in_home("repos"), *slot = slot_of(name);
    g_autoptr(Scratch) holder = scratch_new(repos, err);
    g_autofree char *link = holder ? fs_join(holder, "link") : NULL;
    g_auto(Fd) lock = holder ? reserve(store, name, trusted, err) : -1;
    g_autoptr(Batch) batch = batch_new();

    if (lock < 0 || !(symlink(path, link) == 0 || fail_errno(err, "cannot register %s", path)))
        return NULL;
    batch_use(batch, stage);
    batch_use(batch, holder);
    batch_add(batch, draft, path);
    batch_add(batch, link, slot);
    return batch_run(batch, err) ? append_other(store, name) : NULL;
}

/* A folder with only a descriptor, as an attempt that was cut short leaves, has nothing to run. */
static bool is_blank(const char *dir)
{
    g_autoptr(GPtrArray) names = fs_list(dir);

    LIST_EACH (const char, name, names) {
        if (!fs_is_draft(name) && !text_equal(name, DESCRIPTOR_FILE))
            return false;
    }
    return true;
}

static bool link_repo(const Store *store, const char *name, const char *path, bool trusted,
                      GError **err)
{
    g_autofree char *dir = g_canonicalize_filename(path, NULL), *slot = slot_of(name);
    bool fresh = is_blank(dir);
    g_auto(Fd) lock = reserve(store, name, trusted || fresh, err);

    return lock >= 0 && (!fresh || descriptor_ensure(dir, name, NULL, err)) &&
           (symlink(dir, slot) == 0 || fail_errno(err, "cannot register %s", dir)) &&
           fs_sync_parent(slot, err);
}

Repo *store_add_repo(Store *store, const char *name, const char *path, bool trusted, GError **err)
{
    g_autofree char *repos = path_in_home("repos");

    if (!store_check_new_repo(store, name, err))
        return NULL;
    if (path)
        return link_repo(store, name, path, trusted, err) ? append_other(store, name) : NULL;

    g_autoptr(Scratch) draft = scratch_new(repos, err);
    return draft ? store_adopt_repo(store, name, draft, true, err) : NULL;
}

bool repo_check_removable(const Repo *repo, GError **err)
{
    return !(repo->built_in || text_equal(repo->name, "local")) ||
           fail(err, "repo:%s cannot be removed", repo->name);
}

bool repo_remove(const Repo *repo, GError **err)
{
    g_autofree char *repos = path_in_home("repos"), *slot = slot_of(repo->name);
    g_auto(Fd) lock = repo_check_removable(repo, err) ? fs_lock(repos, err) : -1;

    return lock >= 0 && fs_discard(slot, err) && drop_trust(repo->name, err);
}
