#include "record/kept.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fields.h"
#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/text.h"
#include "record/recording.h"

/* A symbolic link could lead to a file that its user goes on to change. */
static bool look_alike(const char *one, const char *other, struct stat *a, struct stat *b)
{
    return lstat(one, a) == 0 && S_ISREG(a->st_mode) && stat(other, b) == 0 &&
           a->st_size == b->st_size && (a->st_mode & S_IXUSR) == (b->st_mode & S_IXUSR);
}

bool files_are_twins(const char *one, const char *other)
{
    struct stat a, b;

    if (!look_alike(one, other, &a, &b))
        return false;
    if (a.st_dev == b.st_dev && a.st_ino == b.st_ino)
        return true;

    g_auto(Fd) first = open(one, O_RDONLY | O_CLOEXEC), second = open(other, O_RDONLY | O_CLOEXEC);
    char left[65536], right[sizeof left];
    ssize_t got = -1;
    while (first >= 0 && second >= 0 && (got = read(first, left, sizeof left)) > 0) {
        if (read(second, right, got) != got || memcmp(left, right, got) != 0)
            return false;
    }
    return got == 0;
}

/* Whether `to` is now a link to a file that the repo keeps as `name`, and that equals `path`. */
static bool link_twin(const char *repo_dir, const char *name, const char *path, const char *to)
{
    g_autofree char *module = fs_join(repo_dir, "experiment");
    g_autoptr(GPtrArray) entries = fs_list(module);

    LIST_EACH (const char, entry, entries) {
        g_autofree char *twin = fs_join(module, entry, SOURCES_DIR, name);
        if (*entry != '.' && files_are_twins(twin, path) && link(twin, to) == 0)
            return true;
    }
    return false;
}

bool kept_add(const char *entry_dir, const char *repo_dir, const char *path, bool is_kept,
              const char *sha256, GError **err)
{
    g_autofree char *dir = fs_join(entry_dir, SOURCES_DIR), *kept = fs_join(dir, sha256);

    if (fs_exists(kept))
        return true;
    if (!fs_make_dirs(dir, err))
        return false;

    bool shares = repo_dir && fs_size(path) > LARGE_FILE_BYTES;
    /* Two files that are found equal, and both went by this sum, need no hashing. */
    if (shares && link_twin(repo_dir, sha256, path, kept))
        return true;

    bool linked =
        shares && is_kept && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) && link(path, kept) == 0;
    g_autofree char *actual = linked || fs_copy_file(path, kept, err) ? hash_file(kept, err) : NULL;
    return actual && (text_equal(actual, sha256) ||
                      fail(err, "%s changed while it was being read; try again", path));
}

void kept_share(const char *entry_dir, const char *repo_dir)
{
    g_autofree char *dir = fs_join(entry_dir, SOURCES_DIR);
    g_autoptr(GPtrArray) names = fs_list(dir);

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(dir, name), *shared = g_strconcat(path, ".link", NULL);
        if (!is_sha256(name) || fs_size(path) <= LARGE_FILE_BYTES ||
            !link_twin(repo_dir, name, path, shared))
            continue;
        if (rename(shared, path) != 0)
            unlink(shared);
    }
}
