#include "git/revisions.h"

#include <string.h>

#include "base/fs_draft.h"
#include "base/notice.h"
#include "base/text.h"
#include "git/snapshot.h"
#include "git/snapshot_files.h"

static bool read_id(const char *text, const char *what, git_oid *id, GError **err)
{
    return (text && strlen(text) == GIT_OID_HEXSZ && git_oid_fromstr(id, text) == 0) ||
           fail(err, "a revision's \"%s\" is not a git hash", what);
}

static void snapshot_clear(Snapshot *snapshot)
{
    g_clear_pointer(&snapshot->only_named, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)

static bool read_level(git_repository *objects, const RevisionRequest *request,
                       const Revision *level, Snapshot *snapshot, GError **err)
{
    const cJSON *untracked = request->untracked;

    snapshot->objects = objects;
    snapshot->only_named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    JSON_EACH (file, level->dirty && cJSON_IsObject(untracked) ? untracked : NULL)
        g_hash_table_add(snapshot->only_named, g_strdup(file->string));
    return read_id(level->tree, "tree", &snapshot->tree, err);
}

/* The pieces make one pack. Its objects get their names from their content, so none can lie. */
static bool unpack(const GPtrArray *pieces, const char *dir, GError **err)
{
    const char *what = "read the recorded revisions";
    g_autofree char *packs = fs_join(dir, "pack");
    g_autoptr(git_indexer) indexer = NULL;
    git_indexer_progress progress = {0};

    if (!fs_make_dirs(packs, err) ||
        !library_ok(git_indexer_new(&indexer, packs, 0, NULL, NULL), what, err))
        return false;
    LIST_EACH (const char, piece, pieces) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(piece, false, NULL);
        if (!file || !g_mapped_file_get_contents(file))
            return fail(err, "cannot %s from %s", what, piece);
        if (!library_ok(git_indexer_append(indexer, g_mapped_file_get_contents(file),
                                           g_mapped_file_get_length(file), &progress),
                        what, err))
            return false;
    }
    return library_ok(git_indexer_commit(indexer, &progress), what, err);
}

/* A snapshot with submodules or uncommitted changes is in no project, but can be made from one. */
static bool find_level(git_repository *objects, git_repository *project,
                       const RevisionRequest *request, const Revision *level, GError **err)
{
    g_autoptr(GError) absence = NULL;
    g_autoptr(cJSON) only_named = cJSON_CreateObject();
    g_auto(Snapshot) snapshot = {0};
    git_oid commit, remade;

    if (!read_level(objects, request, level, &snapshot, err))
        return false;
    if (snapshot_check(&snapshot, true, NULL))
        return true;
    if (project && level->dirty)
        snapshot_working_tree(objects, project, &remade, only_named, NULL);
    else if (project && read_id(level->commit, "commit", &commit, NULL))
        snapshot_commit(objects, project, &commit, &remade, NULL);
    return snapshot_check(&snapshot, false, &absence) ||
           fail(err,
                "the files of rev=%s are not in the record or here (%s). Run this in, or give "
                "--bind=revisions=DIR, a clone of the project that has commit %s%s",
                level->name, absence->message, level->commit ? level->commit : "?",
                level->dirty ? " checked out, with the same uncommitted changes"
                             : " and its submodules");
}

static bool some_level_has(git_repository *objects, const RevisionRequest *request,
                           const char *path, const git_oid *id)
{
    LIST_EACH (const Revision, level, request->levels) {
        g_autoptr(git_tree) tree = NULL;
        g_autoptr(git_tree_entry) entry = NULL;
        git_oid tree_id;
        if (read_id(level->tree, "tree", &tree_id, NULL) &&
            git_tree_lookup(&tree, objects, &tree_id) == 0 &&
            git_tree_entry_bypath(&entry, tree, path) == 0 &&
            git_oid_equal(git_tree_entry_id(entry), id))
            return true;
    }
    return false;
}

/* They are private, so they go beside the session's own objects and not into the cache. */
static bool take_supplied(git_repository *objects, const RevisionRequest *request,
                          RevisionAnswer *answer, GError **err)
{
    const char *what = "take a file for the revisions";

    JSON_EACH (file, request->supplied) {
        size_t length = 0;
        g_autofree char *bytes = fs_read(file->valuestring, G_MAXINT, &length, err);
        g_autoptr(git_odb) database = NULL;
        git_oid id;
        if (!bytes || !fs_make_dirs(request->unpack_to, err) ||
            !library_ok(git_odb_open(&database, request->unpack_to), what, err) ||
            !library_ok(git_odb_write(&id, database, bytes, length, GIT_OBJECT_BLOB), what, err))
            return false;
        if (!some_level_has(objects, request, file->string, &id))
            return fail(err, "--bind=%s: %s is not the file that any of the revisions has",
                        file->string, file->valuestring);
        texts_add_unique(&answer->objects, request->unpack_to);
    }
    return true;
}

bool action_locate(const RevisionRequest *request, RevisionAnswer *answer, GError **err)
{
    const char *dir = request->unpack_to;
    g_autoptr(git_repository) first = NULL;

    /* A working tree that is taken again has been spoken of before. */
    notice_set_quiet(true);
    if (list_length(request->pieces)) {
        g_autoptr(GPtrArray) withheld = g_ptr_array_new();
        g_ptr_array_add(withheld, (void *)request->withheld);
        if (!fs_remove_tree(dir, err) || !unpack(request->pieces, dir, err) ||
            (request->withheld && !unpack(withheld, dir, err)))
            return false;
        list_add(&answer->objects, g_strdup(dir));
    }
    LIST_EACH (const char, top, request->projects) {
        g_autoptr(git_repository) project = repository_open(top, NULL);
        if (project)
            objects_list(project, &answer->objects);
        if (!first)
            first = g_steal_pointer(&project);
    }

    g_autoptr(git_repository) objects = objects_open(answer->objects, err);
    LIST_EACH (const Revision, level, objects ? request->levels : NULL) {
        if (!find_level(objects, first, request, level, err))
            return false;
    }
    return objects && take_supplied(objects, request, answer, err);
}

bool action_check_out(const RevisionRequest *request, RevisionAnswer *answer, GError **err)
{
    g_autoptr(git_repository) objects = objects_open(request->objects, err);
    g_auto(Snapshot) snapshot = {0};

    return objects && (request->level || fail(err, "the revision is not described")) &&
           read_level(objects, request, request->level, &snapshot, err) &&
           snapshot_write(&snapshot, request->to, &answer->absent, err);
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
bool action_pack(const RevisionRequest *request, RevisionAnswer *answer, GError **err)
{
    const char *what = "pack the revisions";
    g_autoptr(git_repository) objects = objects_open(request->objects, err);
    g_autoptr(git_packbuilder) kept = NULL, withheld = NULL;

    if (!objects || !library_ok(git_packbuilder_new(&kept, objects), what, err) ||
        !library_ok(git_packbuilder_new(&withheld, objects), what, err))
        return false;

    Packing packing = {kept, withheld, &answer->withheld, 0};
    LIST_EACH (const Revision, level, request->levels) {
        g_auto(Snapshot) snapshot = {0};
        if (!read_level(objects, request, level, &snapshot, err) ||
            !snapshot_pack(&snapshot, &packing, err))
            return false;
    }
    answer->bytes = (gint64)packing.bytes;
    if (request->withheld_to && git_packbuilder_object_count(withheld) &&
        !fs_write_from(request->withheld_to, put_pack, withheld, FS_DERIVED, err))
        return false;
    return (double)packing.bytes > request->limit ||
           fs_write_from(request->to, put_pack, kept, FS_DERIVED, err);
}

static int count_object(G_GNUC_UNUSED const git_oid *id, void *count)
{
    ++*(size_t *)count;
    return 0;
}

bool action_sift(const RevisionRequest *request, RevisionAnswer *answer, GError **err)
{
    const char *what = "read the recorded revisions", *dir = request->unpack_to;
    g_autoptr(git_odb) database = NULL;
    g_autoptr(git_repository) objects = NULL;
    g_autoptr(git_packbuilder) kept = NULL, withheld = NULL;
    size_t before = 0;

    if (!unpack(request->pieces, dir, err) ||
        !library_ok(git_odb_open(&database, dir), what, err) ||
        !library_ok(git_odb_foreach(database, count_object, &before), what, err) ||
        !library_ok(git_repository_wrap_odb(&objects, database), what, err) ||
        !library_ok(git_packbuilder_new(&kept, objects), what, err) ||
        !library_ok(git_packbuilder_new(&withheld, objects), what, err))
        return false;

    Packing packing = {kept, withheld, &answer->withheld, 0};
    cJSON *keys = answer->keys = cJSON_CreateObject();
    LIST_EACH (const Revision, level, request->levels) {
        g_auto(Snapshot) snapshot = {0};
        if (!read_level(objects, request, level, &snapshot, err) ||
            (level->dirty && !snapshot_find_keys(&snapshot, keys, err)))
            return false;
        JSON_EACH (key, level->dirty ? keys : NULL)
            g_hash_table_add(snapshot.only_named, g_strdup(key->string));
        if (!snapshot_pack(&snapshot, &packing, err))
            return false;
    }
    answer->sifted = git_packbuilder_object_count(kept) < before;
    return !answer->sifted || fs_write_from(request->to, put_pack, kept, FS_DERIVED, err);
}
