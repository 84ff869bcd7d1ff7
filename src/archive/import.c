#include "archive/import.h"

#include "archive/merge.h"
#include "archive/zip_read.h"
#include "base/fs_draft.h"
#include "base/json_parse.h"
#include "base/notice.h"
#include "base/paths.h"
#include "record/origin.h"
#include "store/descriptor.h"

static void finish(const ArchiveRequest *request, const Repo *repo, const GPtrArray *entries,
                   const Unpacked *unpacked, UnzipResult *result)
{
    *result = (UnzipResult){.entries = g_ptr_array_new(),
                            .repo = g_strdup(repo->name),
                            .path = g_strdup(repo->path),
                            .files = (int)unpacked->size.members,
                            .bytes = (gint64)unpacked->size.bytes,
                            .checksums = g_strdup(unpacked->had_manifest ? "sha256" : "crc32")};
    LIST_EACH (Entry, entry, entries) {
        if (request->trust)
            origin_accept_entry(entry);
        list_add(&result->entries, entry_cid(entry));
    }
}

/* One damaged entry is no reason to refuse the rest of a repo, but it should be known. */
static void warn_of_damage(const GPtrArray *entries)
{
    LIST_EACH (const Entry, entry, entries) {
        g_autofree char *path = entry_meta_path(entry);
        g_autoptr(GError) damage = NULL;
        g_autoptr(cJSON) meta = json_read_object(path, &damage);
        if (!meta)
            warn("an entry arrived damaged: %s", damage->message);
    }
}

bool archive_add_repo(Store *store, const ArchiveRequest *request, UnzipResult *result,
                      GError **err)
{
    const char *name = request->repo;
    g_autofree char *repos = path_in_home("repos");
    g_autoptr(Scratch) draft =
        store_check_new_repo(store, name, err) ? scratch_new(repos, err) : NULL;
    Unpacked unpacked;

    if (!draft || !zip_unpack(request->archive, draft, &unpacked, err))
        return false;

    g_autoptr(Descriptor) own = descriptor_of(draft);
    if (!descriptor_rename(draft, name, !store_uid_is_free(store, own->uid), err))
        return false;

    const Repo *repo = store_adopt_repo(store, name, draft, request->trust, err);
    if (!repo)
        return false;

    g_autoptr(GPtrArray) entries = store_list(store, &(Cid){.repo = repo->name}, err);
    if (!entries)
        return false;
    warn_of_damage(entries);
    finish(request, repo, entries, &unpacked, result);
    return true;
}

bool archive_unzip(Store *store, const ArchiveRequest *request, UnzipResult *result, GError **err)
{
    const Repo *repo = store_repo(store, request->repo, err);

    if (!repo) {
        error_append(err, ". `ckx add repo:NAME --zip=FILE` makes a new one");
        return false;
    }

    /* Inside the repo, so that the entries can be renamed into place. */
    g_autoptr(Scratch) draft =
        repo_ready_for_writing(repo, err) ? scratch_new(repo->path, err) : NULL;
    Unpacked unpacked;
    if (!draft || !zip_unpack(request->archive, draft, &unpacked, err))
        return false;

    g_autoptr(GPtrArray) entries = merge_entries(store, draft, repo, request->trust, err);
    if (!entries)
        return false;
    finish(request, repo, entries, &unpacked, result);
    return true;
}
