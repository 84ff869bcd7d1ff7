#include "base/fs_tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define MAX_FOLDER_DEPTH 32
/* Beyond this many, one sync of the whole file system costs less than one for each. */
#define MOST_SINGLE_SYNCS 256

GPtrArray *fs_list(const char *dir)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, text_pointer_compare);
    return names;
}

static bool collect_files(const char *root, const char *relative, int depth,
                          bool (*skip)(const char *), void (*left_out)(const char *),
                          GPtrArray *files, GError **err)
{
    g_autofree char *dir = fs_join(root, relative);

    if (depth > MAX_FOLDER_DEPTH)
        return fail(err, "%s: folders are nested more than %d deep (does a link loop?)", root,
                    MAX_FOLDER_DEPTH);
    if (access(dir, R_OK | X_OK) != 0)
        return fail_errno(err, "cannot read %s", dir);

    g_autoptr(GPtrArray) names = fs_list(dir);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = fs_join(relative, names->pdata[i]);
        g_autofree char *path = fs_join(root, child);
        struct stat status;
        if (fs_is_draft(child) || (skip && skip(child)))
            continue;

        mode_t mode = stat(path, &status) == 0 ? status.st_mode : 0;
        if (S_ISREG(mode))
            g_ptr_array_add(files, g_steal_pointer(&child));
        else if (!S_ISDIR(mode) && left_out)
            left_out(path);
        else if (S_ISDIR(mode) &&
                 !collect_files(root, child, depth + 1, skip, left_out, files, err))
            return false;
    }
    return true;
}

GPtrArray *fs_list_files(const char *dir, bool (*skip)(const char *relative), GError **err)
{
    return fs_list_files_noting(dir, skip, NULL, err);
}

GPtrArray *fs_list_files_noting(const char *dir, bool (*skip)(const char *relative),
                                void (*left_out)(const char *path), GError **err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    return collect_files(dir, "", 0, skip, left_out, files, err) ? g_steal_pointer(&files) : NULL;
}

static bool copy_bytes(Fd in, Fd out)
{
    char buffer[65536];
    ssize_t got;

    /* The kernel's copy shares blocks where it can; the loop covers where it cannot copy at all. */
    while (copy_file_range(in, NULL, out, NULL, (size_t)1 << 30, 0) > 0)
        continue;
    while ((got = read(in, buffer, sizeof buffer)) > 0) {
        if (!fs_write_all(out, buffer, got))
            return false;
    }
    return got == 0;
}

bool fs_copy_file(const char *from, const char *to, GError **err)
{
    g_auto(Fd) in = open(from, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (in < 0 || fstat(in, &status) != 0)
        return fail_errno(err, "cannot read %s", from);

    mode_t mode = status.st_mode & S_IXUSR ? 0777 : 0666;
    g_auto(Fd) out = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    return (out >= 0 && copy_bytes(in, out) && close(fd_steal(&out)) == 0) ||
           fail_errno(err, "cannot copy %s to %s", from, to);
}

bool fs_copy_files(const char *from, const GPtrArray *files, const char *to, GError **err)
{
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *source = fs_join(from, files->pdata[i]);
        g_autofree char *target = fs_join(to, files->pdata[i]);
        g_autofree char *dir = g_path_get_dirname(target);
        if (!fs_make_dirs(dir, err) || !fs_copy_file(source, target, err))
            return false;
    }
    return fs_make_dirs(to, err);
}

bool fs_copy_tree(const char *from, const char *to, GError **err)
{
    g_autoptr(GPtrArray) files = fs_list_files(from, NULL, err);
    return files && fs_copy_files(from, files, to, err);
}

static bool mirror(const char *from, const char *to, bool linking, GError **err)
{
    g_autofree char *target = g_file_read_link(from, NULL);
    struct stat status;

    if (target)
        return symlink(target, to) == 0 || fail_errno(err, "cannot create %s", to);
    if (stat(from, &status) != 0 || access(from, R_OK) != 0)
        return fail_errno(err, "cannot read %s", from);
    if (S_ISREG(status.st_mode) && linking && link(from, to) == 0)
        return true;
    if (S_ISREG(status.st_mode))
        return fs_copy_file(from, to, err) &&
               ((chmod(to, status.st_mode & ACCESSPERMS) == 0 &&
                 utimensat(AT_FDCWD, to, (struct timespec[]){status.st_atim, status.st_mtim}, 0) ==
                     0) ||
                errno == EPERM || fail_errno(err, "cannot copy %s to %s", from, to));
    if (!S_ISDIR(status.st_mode))
        return fail(err, "cannot copy %s: it is a special file", from);
    if (mkdir(to, (status.st_mode & ACCESSPERMS) | S_IRWXU) != 0)
        return fail_errno(err, "cannot create %s", to);

    g_autoptr(GPtrArray) names = fs_list(from);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *source = fs_join(from, names->pdata[i]),
                        *copy = fs_join(to, names->pdata[i]);
        if (!fs_is_draft(source) && !mirror(source, copy, linking, err))
            return false;
    }
    return true;
}

bool fs_copy_exactly(const char *from, const char *to, GError **err)
{
    return mirror(from, to, false, err);
}

bool fs_link_tree(const char *from, const char *to, GError **err)
{
    return mirror(from, to, true, err);
}

/* Stops early once there are too many. */
static void collect_to_sync(const char *path, GPtrArray *paths)
{
    struct stat status;

    if (lstat(path, &status) == 0 && !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        return;
    g_ptr_array_add(paths, g_strdup(path));

    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name;
         listing && paths->len <= MOST_SINGLE_SYNCS && (name = g_dir_read_name(listing));) {
        g_autofree char *child = fs_join(path, name);
        collect_to_sync(child, paths);
    }
}

bool fs_sync_all(const GPtrArray *paths, const char *near, GError **err)
{
    if (paths->len > MOST_SINGLE_SYNCS) {
        g_auto(Fd) fd = open(near, O_RDONLY | O_CLOEXEC);
        return (fd >= 0 && syncfs(fd) == 0) || fail_errno(err, "cannot write %s to the disk", near);
    }
    for (guint i = paths->len; i-- > 0;) {
        if (!fs_sync(paths->pdata[i], err))
            return false;
    }
    return true;
}

bool fs_sync_tree(const char *path, GError **err)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    collect_to_sync(path, paths);
    return fs_sync_all(paths, path, err);
}

guint64 fs_tree_bytes(const char *path)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return 0;

    guint64 bytes = (guint64)status.st_blocks * 512;
    g_autoptr(GDir) listing = S_ISDIR(status.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *child = fs_join(path, name);
        bytes += fs_tree_bytes(child);
    }
    return bytes;
}

bool fs_remove_tree(const char *path, GError **err)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return errno == ENOENT || fail_errno(err, "cannot remove %s", path);
    if (!S_ISDIR(status.st_mode))
        return unlink(path) == 0 || errno == ENOENT || fail_errno(err, "cannot remove %s", path);
    if ((status.st_mode & S_IRWXU) != S_IRWXU)
        chmod(path, status.st_mode | S_IRWXU);

    g_autoptr(GPtrArray) names = fs_list(path);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = fs_join(path, names->pdata[i]);
        if (!fs_remove_tree(child, err))
            return false;
    }
    return rmdir(path) == 0 || errno == ENOENT || fail_errno(err, "cannot remove %s", path);
}

bool fs_publish(const char *draft, const char *to, GError **err)
{
    return fs_sync_tree(draft, err) && fs_rename(draft, to, err);
}
