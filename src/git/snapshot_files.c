#include "git/snapshot_files.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file_kinds.h"
#include "base/interrupt.h"
#include "base/text.h"

#define MAX_FILES 2000000
#define MAX_DEPTH 100

typedef struct Walk {
    const Snapshot *snapshot;
    bool (*visit)(struct Walk *walk, const git_tree_entry *entry, const char *path, GError **err);
    bool complete;
    Packing *packing;
    const char *dir;
    GPtrArray **absent;
    cJSON *keys;
    git_odb *database;
    long files;
} Walk;

/* A tree may come from an archive, so its names and its size are checked. */
static bool walk_tree(Walk *walk, const git_oid *id, const char *dir, int depth, GError **err)
{
    g_autoptr(git_tree) tree = NULL;

    if (!interrupt_check(err) ||
        !library_ok(git_tree_lookup(&tree, walk->snapshot->objects, id), "read a revision", err))
        return false;
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(entry);
        g_autofree char *path = fs_join(dir, name);
        if (!path_is_tame(name) || strchr(name, '/'))
            return fail(err, "a revision has a file named %s, which git does not allow", name);
        if (++walk->files > MAX_FILES || depth > MAX_DEPTH)
            return fail(err, "a revision may have %d files, %d folders deep", MAX_FILES, MAX_DEPTH);
        if (!walk->visit(walk, entry, path, err) ||
            (git_tree_entry_type(entry) == GIT_OBJECT_TREE &&
             !walk_tree(walk, git_tree_entry_id(entry), path, depth + 1, err)))
            return false;
    }
    return true;
}

static bool walk_snapshot(Walk walk, GError **err)
{
    g_autoptr(git_odb) database = NULL;

    if (!library_ok(git_repository_odb(&database, walk.snapshot->objects), "read a revision", err))
        return false;
    walk.database = database;
    return walk_tree(&walk, &walk.snapshot->tree, "", 0, err);
}

static bool is_only_named(const Walk *walk, const char *path)
{
    return g_hash_table_contains(walk->snapshot->only_named, path);
}

static bool is_withheld(const Walk *walk, const git_tree_entry *entry, const char *path)
{
    return git_tree_entry_filemode(entry) != GIT_FILEMODE_LINK &&
           (is_only_named(walk, path) || name_is_private(path));
}

static bool fail_lacking(const char *path, GError **err)
{
    return fail(err, "git lacks the content of %s", path);
}

static bool check_entry(Walk *walk, const git_tree_entry *entry, const char *path, GError **err)
{
    return git_tree_entry_type(entry) != GIT_OBJECT_BLOB ||
           git_odb_exists(walk->database, git_tree_entry_id(entry)) ||
           (!walk->complete && is_withheld(walk, entry, path)) || fail_lacking(path, err);
}

bool snapshot_check(const Snapshot *snapshot, bool complete, GError **err)
{
    return walk_snapshot((Walk){snapshot, check_entry, .complete = complete}, err);
}

static bool examine_entry(Walk *walk, const git_tree_entry *entry, const char *path, GError **err)
{
    g_autoptr(git_blob) blob = NULL;

    if (git_tree_entry_type(entry) != GIT_OBJECT_BLOB || is_withheld(walk, entry, path) ||
        git_tree_entry_filemode(entry) == GIT_FILEMODE_LINK)
        return true;
    if (git_blob_lookup(&blob, walk->snapshot->objects, git_tree_entry_id(entry)) != 0)
        return fail_lacking(path, err);

    const void *content = git_blob_rawcontent(blob);
    size_t size = git_blob_rawsize(blob);
    g_autofree char *sum =
        size && content_is_private(path, content, size) && g_utf8_validate(path, -1, NULL)
            ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, content, size)
            : NULL;
    json_set_text(walk->keys, path, sum);
    return true;
}

bool snapshot_find_keys(const Snapshot *snapshot, cJSON *keys, GError **err)
{
    return walk_snapshot((Walk){snapshot, examine_entry, .keys = keys}, err);
}

static bool insert(git_packbuilder *pack, const git_oid *id, const char *path, GError **err)
{
    return library_ok(git_packbuilder_insert(pack, id, path), "pack the revisions", err);
}

static bool pack_entry(Walk *walk, const git_tree_entry *entry, const char *path, GError **err)
{
    const git_oid *id = git_tree_entry_id(entry);
    Packing *packing = walk->packing;
    size_t before = git_packbuilder_object_count(packing->kept), size;
    git_object_t type = git_tree_entry_type(entry);

    if (type != GIT_OBJECT_BLOB)
        return type != GIT_OBJECT_TREE || insert(packing->kept, id, path, err);
    if (is_only_named(walk, path))
        return true;
    if (is_withheld(walk, entry, path)) {
        texts_add_unique(packing->withheld_paths, path);
        return !git_odb_exists(walk->database, id) || insert(packing->withheld, id, path, err);
    }
    if (git_odb_read_header(&size, &type, walk->database, id) != 0)
        return fail_lacking(path, err);
    if (!insert(packing->kept, id, path, err))
        return false;
    if (git_packbuilder_object_count(packing->kept) > before)
        packing->bytes += size;
    return true;
}

bool snapshot_pack(const Snapshot *snapshot, Packing *packing, GError **err)
{
    return insert(packing->kept, &snapshot->tree, NULL, err) &&
           walk_snapshot((Walk){snapshot, pack_entry, .packing = packing}, err);
}

/* Every name must be new, so nothing is written through a link. */
static bool write_entry(Walk *walk, const git_tree_entry *entry, const char *path, GError **err)
{
    const git_oid *id = git_tree_entry_id(entry);
    g_autofree char *place = fs_join(walk->dir, path);

    if (git_tree_entry_type(entry) != GIT_OBJECT_BLOB)
        return mkdir(place, 0777) == 0 || fail_errno(err, "cannot create %s", place);
    if (git_odb_exists(walk->database, id) || !is_withheld(walk, entry, path))
        return blob_write(walk->snapshot->objects, id, git_tree_entry_filemode(entry), place, err);
    list_add(walk->absent, g_strdup(path));
    return true;
}

bool snapshot_write(const Snapshot *snapshot, const char *dir, GPtrArray **absent, GError **err)
{
    return fs_make_dirs(dir, err) &&
           walk_snapshot((Walk){snapshot, write_entry, .dir = dir, .absent = absent}, err);
}
