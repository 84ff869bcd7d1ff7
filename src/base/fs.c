#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define HEX_DIGITS "0123456789abcdef"
#define LONGEST_LOOK_MS 10000

void fd_close(Fd fd)
{
    if (fd >= 0)
        close(fd);
}

Fd fd_steal(Fd *fd)
{
    Fd stolen = *fd;

    *fd = -1;
    return stolen;
}

bool fd_is_unlinked(Fd fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_nlink == 0;
}

bool fs_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool fs_is_present(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool fs_is_dir(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool fs_is_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool fs_is_program(const char *path)
{
    return fs_is_file(path) && access(path, X_OK) == 0;
}

bool fs_is_compiled(const char *path)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char start[8] = {0};

    return fd >= 0 && read(fd, start, sizeof start - 1) > 0 &&
           (g_str_has_prefix(start, "\177ELF") || g_str_equal(start, "!<arch>"));
}

bool fs_leads_outside(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    return g_path_is_absolute(path) || g_strv_contains((const char *const *)parts, "..");
}

off_t fs_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

char *fs_real_path(const char *path)
{
    return realpath(path, NULL);
}

char *fs_read(const char *path, size_t limit, size_t *length, GError **err)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) != 0) {
        error_set_errno(err, "cannot read %s", path);
        return NULL;
    }

    /* Pipes and kernel files state no size, so the buffer may have to grow. */
    size_t used = 0, room = MIN((guint64)MAX(status.st_size, 4095), limit) + 1;
    g_autofree char *data = NULL;
    while ((guint64)status.st_size <= limit && used <= limit) {
        if (!data || used == room) {
            room = data ? room * 2 : room;
            data = g_realloc(data, room + 1);
        }
        ssize_t got = read(fd, data + used, room - used);
        if (got < 0 && errno != EINTR) {
            error_set_errno(err, "cannot read %s", path);
            return NULL;
        }
        used += MAX(got, 0);
        if (got == 0) {
            data[used] = '\0';
            if (length)
                *length = used;
            return g_steal_pointer(&data);
        }
    }

    g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    error_set(err, CKX_FAILED, "%s is larger than the limit of %s", path, size);
    return NULL;
}

char *fs_read_line(const char *path)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char line[1024];
    ssize_t got = fd < 0 ? -1 : read(fd, line, sizeof line - 1);

    if (got < 0)
        return NULL;
    line[got] = '\0';
    line[strcspn(line, "\n")] = '\0';
    return g_strdup(g_strstrip(line + (g_str_has_prefix(line, "\xef\xbb\xbf") ? 3 : 0)));
}

GString *fs_read_tail(const char *path, size_t bytes)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    GString *tail = g_string_new(NULL);
    off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);

    if (size > 0) {
        g_string_set_size(tail, MIN((guint64)size, bytes));
        ssize_t got = pread(fd, tail->str, tail->len, size - (off_t)tail->len);
        g_string_truncate(tail, MAX(got, 0));
    }
    return tail;
}

char *fs_last_lines(const char *path, int count)
{
    size_t most = 400 * (size_t)count;
    g_autoptr(GString) tail = fs_read_tail(path, most);
    /* A word that has lost its start could be a secret that can no longer be told for one. */
    size_t cut = tail->len == most ? strcspn(tail->str, " \t\n\"") : 0;

    g_autofree char *text =
        g_strchomp(g_utf8_make_valid(tail->str + cut, (gssize)(tail->len - cut)));
    const char *start = text + strlen(text);

    while (start > text && (start[-1] != '\n' || --count > 0))
        start--;
    return g_strdup(start);
}

bool fs_check_line_lengths(const char *path, size_t limit, GError **err)
{
    g_auto(Fd) fd = fs_size(path) > (off_t)limit ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    char block[65536];
    size_t length = 0;

    for (ssize_t got; fd >= 0 && (got = read(fd, block, sizeof block)) > 0;) {
        const char *last = memrchr(block, '\n', got);
        length = last ? (size_t)(block + got - last - 1) : length + got;
        if (length > limit)
            return fail(err, "%s has a line longer than the limit of %zu MiB", path, limit >> 20);
    }
    return true;
}

bool fs_write_all(Fd fd, const void *data, size_t length)
{
    for (const char *rest = data; length;) {
        ssize_t written = write(fd, rest, length);
        if (written < 0 && errno != EINTR)
            return false;
        rest += MAX(written, 0);
        length -= MAX(written, 0);
    }
    return true;
}

bool fs_make_dirs(const char *path, GError **err)
{
    return g_mkdir_with_parents(path, 0777) == 0 || fail_errno(err, "cannot create %s", path);
}

bool fs_make_lasting_dirs(const char *path, GError **err)
{
    g_autofree char *parent = g_path_get_dirname(path);

    if (fs_is_dir(path))
        return true;
    if (fs_is_in_draft(path))
        return fs_make_dirs(path, err);
    return (strcmp(parent, path) == 0 || fs_make_lasting_dirs(parent, err)) &&
           fs_make_dirs(path, err) && fs_sync(parent, err);
}

bool fs_rename(const char *from, const char *to, GError **err)
{
    if (rename(from, to) != 0)
        return fail_errno(err, "cannot move %s to %s", from, to);
    return fs_sync_parent(to, err);
}

bool fs_sync(const char *path, GError **err)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);

    /* A folder may allow writing but no reading, and some file systems cannot sync one. */
    return (fd < 0 ? errno == EACCES : fsync(fd) == 0 || errno == EINVAL || errno == ENOTSUP) ||
           fail_errno(err, "cannot write %s to the disk", path);
}

bool fs_sync_parent(const char *path, GError **err)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return fs_sync(parent, err);
}

static Fd lock_dir(const char *dir, int operation)
{
    Fd fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0 && flock(fd, operation) != 0) {
        int cause = errno;
        close(fd);
        errno = cause;
        return -1;
    }
    return fd;
}

Fd fs_lock(const char *dir, GError **err)
{
    Fd fd = lock_dir(dir, LOCK_EX);

    if (fd < 0)
        error_set_errno(err, "cannot lock %s", dir);
    return fd;
}

/* A process that only looks, with fs_is_locked, is no holder, and soon lets go. */
Fd fs_try_lock(const char *dir)
{
    Fd fd = lock_dir(dir, LOCK_EX | LOCK_NB);

    for (int waited = 0;
         fd < 0 && errno == EWOULDBLOCK && waited < LONGEST_LOOK_MS && !fs_is_locked(dir);
         waited++) {
        g_usleep(1000);
        fd = lock_dir(dir, LOCK_EX | LOCK_NB);
    }
    return fd;
}

/* A shared lock, so that two processes that only look do not take each other for the holder. */
bool fs_is_locked(const char *dir)
{
    g_auto(Fd) fd = lock_dir(dir, LOCK_SH | LOCK_NB);
    return fd < 0 && errno == EWOULDBLOCK;
}

const char *fs_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* PREFIX, DRAFT_HOST_DIGITS hex digits, a dash and more of them. A user's .draft-notes is no draft.
 */
static bool starts_with_draft(const char *path)
{
    const char *host = text_after(path, DRAFT_PREFIX);

    if (!host || strspn(host, HEX_DIGITS) != DRAFT_HOST_DIGITS || host[DRAFT_HOST_DIGITS] != '-')
        return false;

    const char *number = host + DRAFT_HOST_DIGITS + 1;
    return *number && strspn(number, HEX_DIGITS) == strcspn(number, "/");
}

bool fs_is_draft(const char *path)
{
    return starts_with_draft(fs_last_part(path));
}

bool fs_is_in_draft(const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        if (starts_with_draft(slash + 1))
            return true;
    }
    return false;
}
