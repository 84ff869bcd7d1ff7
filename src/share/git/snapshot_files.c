/* Going through a finished snapshot's files. */
#include <string.h>
#include <sys/stat.h>

#include "base/interrupt.h"
#include "share/git/snapshot.h"

#define MAX_FILES 2000000
#define MAX_DEPTH 100

typedef struct Walk {
    git_repository *objects;
    bool (*visit)(struct Walk *walk, const git_tree_entry *entry, const char *path, GError **err);
    GHashTable *counted;
    guint64 *bytes;
    long files;
} Walk;

/* A tree may come from an archive, so its names and its size are checked. */
static bool walk_tree(Walk *walk, const git_oid *id, const char *dir, int depth, GError **err)
{
    g_autoptr(git_tree) tree = NULL;

    if (!interrupt_check(err) ||
        !library_ok(git_tree_lookup(&tree, walk->objects, id), "read a revision", err))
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

static bool count_entry(Walk *walk, const git_tree_entry *entry, const char *path, GError **err)
{
    const git_oid *id = git_tree_entry_id(entry);
    g_autoptr(git_odb) database = NULL;
    git_object_t type;
    size_t size;

    if (git_tree_entry_type(entry) != GIT_OBJECT_BLOB ||
        !g_hash_table_add(walk->counted, g_strdup(git_oid_tostr_s(id))))
        return true;
    if (git_repository_odb(&database, walk->objects) != 0 ||
        git_odb_read_header(&size, &type, database, id) != 0)
        return fail(err, "git lacks the content of %s", path);
    *walk->bytes += size;
    return true;
}

bool snapshot_measure(git_repository *objects, const git_oid *tree, GHashTable *counted,
                      guint64 *bytes, GError **err)
{
    return walk_tree(&(Walk){objects, count_entry, counted, bytes, 0}, tree, "", 0, err);
}

/* Every name must be new, so nothing is written through a link. */
static bool write_entry(Walk *walk, const git_tree_entry *entry, const char *path, GError **err)
{
    if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
        return blob_write(walk->objects, git_tree_entry_id(entry), git_tree_entry_filemode(entry),
                          path, err);
    return mkdir(path, 0777) == 0 || fail_errno(err, "cannot create %s", path);
}

bool snapshot_write(git_repository *objects, const git_oid *tree, const char *dir, GError **err)
{
    return fs_make_dirs(dir, err) &&
           walk_tree(&(Walk){.objects = objects, .visit = write_entry}, tree, dir, 0, err);
}
