#include "archive/import.h"

#include "archive/merge.h"
#include "archive/request.h"
#include "archive/zip_read.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/paths.h"
#include "record/origin.h"
#include "store/lookup.h"

static void report(cJSON *result, const Repo *repo, const GPtrArray *entries,
                   const Unpacked *unpacked)
{
    cJSON *cids = json_list_in(result, "entries");

    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *cid = entry_cid(entries->pdata[i]);
        json_push_text(cids, cid);
    }
    json_set_text(result, "repo_uoa", repo->name);
    json_set_text(result, "path", repo->path);
    json_set_number(result, "files", unpacked->size.members);
    json_set_number(result, "bytes", (double)unpacked->size.bytes);
    json_set_text(result, "checksums", unpacked->had_manifest ? "sha256" : "crc32");
}

static void accept_if_trusted(const cJSON *request, const GPtrArray *entries)
{
    for (guint i = 0; json_yes(request, "trust") && i < entries->len; i++)
        origin_accept_entry(entries->pdata[i]);
}

/* The repo goes by the name that the user chose, and keeps its UID unless another has it. */
static bool rename_descriptor(const Store *store, const char *dir, const char *name, GError **err)
{
    g_autofree char *path = fs_join(dir, ".ckr.json"), *fresh = uid_random();

    if (!fs_exists(path))
        return true;

    g_autoptr(cJSON) descriptor = json_read_object(path, err);
    if (!descriptor)
        return fail_in(err, "the archive's .ckr.json is damaged: ");

    g_autoptr(cJSON) before = json_copy(descriptor);
    const char *uid = json_text_or(before, "data_uid", "");
    if (!is_uid(uid) || store_repo(store, uid, NULL))
        json_set_text(descriptor, "data_uid", fresh);
    json_set_text(descriptor, "data_alias", name);
    json_set_text(descriptor, "data_uoa", name);
    JSON_EACH (needed, json_at(descriptor, "dict", "repo_deps", NULL))
        notice("The archive asks for repo:%s, which was not fetched.",
               json_text_or(needed, "repo_uoa", "?"));
    return json_equal(before, descriptor) || json_write_file(path, descriptor, JSON_SORTED, err);
}

/* One damaged entry is no reason to refuse the rest of a stranger's repo, but it should be known.
 */
static void warn_of_damage(const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *path = entry_meta_path(entries->pdata[i]);
        g_autoptr(GError) damage = NULL;
        g_autoptr(cJSON) meta = json_read_object(path, &damage);
        if (!meta)
            warn("an entry arrived damaged: %s", damage->message);
    }
}

bool share_add_zip(Store *store, const cJSON *request, cJSON *result, GError **err)
{
    const char *name = json_text(request, "repo");
    g_autofree char *repos = path_in_home("repos");
    g_autoptr(Scratch) draft =
        store_check_new_repo(store, name, err) ? scratch_new(repos, err) : NULL;
    Unpacked unpacked;

    if (!draft || !zip_unpack(json_text_or(request, "archive", ""), draft, &unpacked, err) ||
        !rename_descriptor(store, draft, name, err))
        return false;

    const Repo *repo = store_adopt_repo(store, name, draft, json_yes(request, "trust"), err);
    if (!repo)
        return false;

    g_autoptr(GPtrArray) entries = store_list(store, &(Cid){.repo = repo->name}, err);
    if (!entries)
        return false;
    warn_of_damage(entries);
    accept_if_trusted(request, entries);
    report(result, repo, entries, &unpacked);
    return true;
}

bool share_unzip(Store *store, const cJSON *request, cJSON *result, GError **err)
{
    const Repo *repo = store_repo(store, json_text(request, "repo"), err);

    if (!repo) {
        error_append(err, ". `ckx add repo:NAME --zip=FILE` makes a new one");
        return false;
    }

    /* Inside the repo, so that the entries can be renamed into place. */
    g_autoptr(Scratch) draft =
        repo_ready_for_writing(repo, err) ? scratch_new(repo->path, err) : NULL;
    Unpacked unpacked;
    if (!draft || !zip_unpack(json_text_or(request, "archive", ""), draft, &unpacked, err))
        return false;

    g_autoptr(GPtrArray) entries =
        arrivals_admit(store, draft, repo, json_yes(request, "trust"), err);
    if (!entries)
        return false;
    accept_if_trusted(request, entries);
    report(result, repo, entries, &unpacked);
    return true;
}
