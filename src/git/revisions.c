#include "git/revisions.h"

#include <string.h>

#include "base/text.h"
#include "git/request.h"
#include "git/snapshot.h"
#include "git/snapshot_files.h"
#include "git/sparse.h"

static bool read_id(const cJSON *level, const char *key, git_oid *id, GError **err)
{
    const char *text = json_text_or(level, key, "");

    return (strlen(text) == GIT_OID_HEXSZ && git_oid_fromstr(id, text) == 0) ||
           fail(err, "a revision's \"%s\" is not a git hash", key);
}

static void snapshot_clear(Snapshot *snapshot)
{
    g_clear_pointer(&snapshot->only_named, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)

static bool read_level(git_repository *objects, const cJSON *request, const cJSON *level,
                       Snapshot *snapshot, GError **err)
{
    const cJSON *untracked = json_get(request, "untracked");

    snapshot->objects = objects;
    snapshot->only_named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    JSON_EACH (file, json_yes(level, "dirty") && cJSON_IsObject(untracked) ? untracked : NULL)
        g_hash_table_add(snapshot->only_named, g_strdup(file->string));
    return read_id(level, "tree", &snapshot->tree, err);
}

/* The pieces make one pack. Its objects get their names from their content, so none can lie. */
static bool unpack(const cJSON *pieces, const char *dir, GError **err)
{
    const char *what = "read the recorded revisions";
    g_autofree char *packs = fs_join(dir, "pack");
    g_autoptr(git_indexer) indexer = NULL;
    git_indexer_progress progress = {0};

    if (!fs_make_dirs(packs, err) ||
        !library_ok(git_indexer_new(&indexer, packs, 0, NULL, NULL), what, err))
        return false;
    JSON_EACH (piece, pieces) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(piece->valuestring, false, NULL);
        if (!file || !g_mapped_file_get_contents(file))
            return fail(err, "cannot %s from %s", what, piece->valuestring);
        if (!library_ok(git_indexer_append(indexer, g_mapped_file_get_contents(file),
                                           g_mapped_file_get_length(file), &progress),
                        what, err))
            return false;
    }
    return library_ok(git_indexer_commit(indexer, &progress), what, err);
}

/* A snapshot with submodules or uncommitted changes is in no project, but can be made from one. */
static bool find_level(git_repository *objects, git_repository *project, const cJSON *request,
                       const cJSON *level, GError **err)
{
    g_autoptr(GError) absence = NULL;
    g_autoptr(cJSON) only_named = cJSON_CreateObject();
    g_auto(Snapshot) snapshot = {0};
    bool dirty = json_yes(level, "dirty");
    git_oid commit, remade;

    if (!read_level(objects, request, level, &snapshot, err))
        return false;
    if (snapshot_check(&snapshot, true, NULL))
        return true;
    if (project && dirty)
        snapshot_working_tree(objects, project, &remade, only_named, NULL);
    else if (project && read_id(level, "commit", &commit, NULL))
        snapshot_commit(objects, project, &commit, &remade, NULL);
    return snapshot_check(&snapshot, false, &absence) ||
           fail(err,
                "the files of rev=%s are not in the record or here (%s). Run this in a clone of "
                "the project that has commit %s%s",
                level->string, absence->message, json_text_or(level, "commit", "?"),
                dirty ? " checked out, with the same uncommitted changes" : " and its submodules");
}

bool action_locate(G_GNUC_UNUSED Store *store, const cJSON *request, cJSON *result, GError **err)
{
    const cJSON *pieces = json_get(request, "pieces");
    cJSON *folders = json_list_in(result, "objects");
    g_autoptr(git_repository) first = NULL;

    if (json_first(pieces)) {
        const char *dir = json_text(request, "unpack_to");
        g_autoptr(cJSON) withheld = json_from_words(WORDS(json_text(request, "withheld")));
        if (!fs_remove_tree(dir, err) || !unpack(pieces, dir, err) ||
            (json_first(withheld) && !unpack(withheld, dir, err)))
            return false;
        json_push_text(folders, dir);
    }
    JSON_EACH (top, json_get(request, "projects")) {
        g_autoptr(git_repository) project = repository_open(top->valuestring, NULL);
        if (project)
            objects_list(project, folders);
        if (!first)
            first = g_steal_pointer(&project);
    }

    g_autoptr(git_repository) objects = objects_open(folders, err);
    JSON_EACH (level, objects ? json_get(request, "levels") : NULL) {
        if (!find_level(objects, first, request, level, err))
            return false;
    }
    return objects != NULL;
}

bool action_check_out(G_GNUC_UNUSED Store *store, const cJSON *request, cJSON *result, GError **err)
{
    g_autoptr(git_repository) objects = objects_open(json_get(request, "objects"), err);
    g_auto(Snapshot) snapshot = {0};

    return objects && read_level(objects, request, json_get(request, "level"), &snapshot, err) &&
           snapshot_write(&snapshot, json_text(request, "to"), json_list_in(result, "absent"), err);
}

static int put_bytes(void *bytes, size_t length, void *fd)
{
    return fs_write_all(*(Fd *)fd, bytes, length) ? 0 : GIT_EUSER;
}

static bool put_pack(Fd fd, void *builder, GError **err)
{
    int code = git_packbuilder_foreach(builder, put_bytes, &fd);
    return code == GIT_EUSER ? fail_errno(err, "cannot write the revisions' files")
                             : library_ok(code, "pack the revisions", err);
}

/* Only trees and files go in: no commit, so no author and no history. */
bool action_pack(G_GNUC_UNUSED Store *store, const cJSON *request, cJSON *result, GError **err)
{
    const char *what = "pack the revisions";
    g_autoptr(git_repository) objects = objects_open(json_get(request, "objects"), err);
    g_autoptr(git_packbuilder) kept = NULL, withheld = NULL;
    const char *withheld_to = json_text(request, "withheld_to");

    if (!objects || !library_ok(git_packbuilder_new(&kept, objects), what, err) ||
        !library_ok(git_packbuilder_new(&withheld, objects), what, err))
        return false;

    Packing packing = {kept, withheld, json_list_in(result, "withheld"), 0};
    JSON_EACH (level, json_get(request, "levels")) {
        g_auto(Snapshot) snapshot = {0};
        if (!read_level(objects, request, level, &snapshot, err) ||
            !snapshot_pack(&snapshot, &packing, err))
            return false;
    }
    json_set_number(result, "bytes", (double)packing.bytes);
    if (withheld_to && git_packbuilder_object_count(withheld) &&
        !fs_write_from(withheld_to, put_pack, withheld, FS_DERIVED, err))
        return false;
    return (double)packing.bytes > json_number(request, "limit") ||
           fs_write_from(json_text(request, "to"), put_pack, kept, FS_DERIVED, err);
}

static int count_object(G_GNUC_UNUSED const git_oid *id, void *count)
{
    ++*(size_t *)count;
    return 0;
}

bool action_sift(G_GNUC_UNUSED Store *store, const cJSON *request, cJSON *result, GError **err)
{
    const char *what = "read the recorded revisions", *dir = json_text(request, "unpack_to");
    g_autoptr(git_odb) database = NULL;
    g_autoptr(git_repository) objects = NULL;
    g_autoptr(git_packbuilder) kept = NULL, withheld = NULL;
    size_t before = 0;

    if (!unpack(json_get(request, "pieces"), dir, err) ||
        !library_ok(git_odb_open(&database, dir), what, err) ||
        !library_ok(git_odb_foreach(database, count_object, &before), what, err) ||
        !library_ok(git_repository_wrap_odb(&objects, database), what, err) ||
        !library_ok(git_packbuilder_new(&kept, objects), what, err) ||
        !library_ok(git_packbuilder_new(&withheld, objects), what, err))
        return false;

    Packing packing = {kept, withheld, json_list_in(result, "withheld"), 0};
    cJSON *keys = json_object_in(result, "keys");
    JSON_EACH (level, json_get(request, "levels")) {
        g_auto(Snapshot) snapshot = {0};
        bool dirty = json_yes(level, "dirty");
        if (!read_level(objects, request, level, &snapshot, err) ||
            (dirty && !snapshot_find_keys(&snapshot, keys, err)))
            return false;
        JSON_EACH (key, dirty ? keys : NULL)
            g_hash_table_add(snapshot.only_named, g_strdup(key->string));
        if (!snapshot_pack(&snapshot, &packing, err))
            return false;
    }
    json_set_bool(result, "sifted", git_packbuilder_object_count(kept) < before);
    return !json_yes(result, "sifted") ||
           fs_write_from(json_text(request, "to"), put_pack, kept, FS_DERIVED, err);
}

static bool is_dirty(git_repository *project, const char *folder, bool *dirty, GError **err)
{
    const char *what = "tell if files changed";
    g_autoptr(git_status_list) list = NULL;
    g_autoptr(git_index) index = NULL;
    git_status_options options;

    git_status_options_init(&options, GIT_STATUS_OPTIONS_VERSION);
    if (!text_is_empty(folder)) {
        options.flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS |
                        GIT_STATUS_OPT_DISABLE_PATHSPEC_MATCH;
        options.pathspec = (git_strarray){(char **)&folder, 1};
    }
    if (!library_ok(git_status_list_new(&list, project, &options), what, err) ||
        !library_ok(git_repository_index(&index, project), what, err))
        return false;
    *dirty = false;
    for (size_t i = 0; i < git_status_list_entrycount(list) && !*dirty; i++) {
        const git_status_entry *entry = git_status_byindex(list, i);
        *dirty = entry->status != GIT_STATUS_WT_DELETED ||
                 !sparse_leaves_out(index, entry->index_to_workdir->new_file.path);
    }
    return true;
}

/* What libgit2 cannot read is no reason to stop a benchmark. */
bool action_describe(G_GNUC_UNUSED Store *store, const cJSON *request, cJSON *result,
                     G_GNUC_UNUSED GError **err)
{
    g_autoptr(GError) trouble = NULL;
    g_autoptr(git_repository) project = repository_open(json_text(request, "project"), &trouble);
    git_oid head = project ? id_of_reference(project, "HEAD") : (git_oid){0};
    bool dirty;

    json_set(result, "commit", cJSON_CreateNull());
    json_set(result, "dirty", cJSON_CreateNull());
    json_set_id(result, "commit", &head);
    if (project && is_dirty(project, json_text(request, "entry"), &dirty, &trouble))
        json_set_bool(result, "dirty", dirty);
    json_set_text(result, "unknown", trouble ? trouble->message : NULL);
    return true;
}
