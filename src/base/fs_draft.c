#include "base/fs_draft.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define PIN_NAME DRAFT_PREFIX "pin"
/* Locks may not reach other machines, so their drafts are left alone for this long. */
#define FOREIGN_DRAFT_SECONDS (24 * 60 * 60)

static GMutex scratch_mutex;
static GHashTable *scratch_marks; /* from each Scratch to the descriptor that marks it */

static void mark(Fd fd)
{
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
}

static bool is_marked(Fd fd)
{
    struct flock probe = {.l_type = F_WRLCK};
    return fcntl(fd, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

static bool is_at(Fd fd, const char *path)
{
    struct stat opened, named;

    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

static bool is_pinned(const char *path)
{
    g_autofree char *pin = fs_join(path, PIN_NAME);
    return fs_exists(pin);
}

Fd fs_hold(const char *dir, GError **err)
{
    while (fs_make_lasting_dirs(dir, err)) {
        g_auto(Fd) fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0 && errno != ENOENT) {
            error_set_errno(err, "cannot open %s", dir);
            break;
        }
        /* Whoever has claimed it finishes first, and may have removed it by then. */
        flock(fd, LOCK_SH);
        mark(fd);
        flock(fd, LOCK_UN);
        if (is_at(fd, dir))
            return fd_steal(&fd);
    }
    return -1;
}

Fd fs_claim(const char *path)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool claimed =
        fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && !is_marked(fd) && is_at(fd, path);
    return claimed ? fd_steal(&fd) : -1;
}

static char *own_prefix(void)
{
    return g_strdup_printf(DRAFT_PREFIX "%0*x-", DRAFT_HOST_DIGITS, g_str_hash(g_get_host_name()));
}

Fd fs_claim_leftover(const char *path)
{
    g_autofree char *prefix = own_prefix();
    struct stat status;

    if (!fs_is_draft(path) || lstat(path, &status) != 0 || status.st_uid != geteuid() ||
        S_ISLNK(status.st_mode) ||
        (!g_str_has_prefix(fs_last_part(path), prefix) &&
         time(NULL) - status.st_mtime < FOREIGN_DRAFT_SECONDS))
        return -1;

    g_auto(Fd) fd = fs_claim(path);
    return fd >= 0 && !is_pinned(path) ? fd_steal(&fd) : -1;
}

/* Until a draft is marked, another process may clear it away as a leftover and reuse its name. */
static Fd create(const char *path, bool folder)
{
    if (!folder)
        return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (mkdir(path, 0777) != 0)
        return -1;

    Fd fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
        errno = EEXIST;
    return fd;
}

static bool has_contents(const char *path)
{
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    return listing && g_dir_read_name(listing);
}

/* False if another process came between its making and this. */
static bool adopt(Fd fd, const char *path)
{
    if ((flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || is_marked(fd) ||
        !is_at(fd, path) || has_contents(path))
        return false;
    mark(fd);
    flock(fd, LOCK_UN);
    return true;
}

/* Drafts are numbered, so that a leftover is found without listing a folder of any size. */
static Fd draft_open(const char *parent, bool folder, char **path)
{
    g_autofree char *prefix = own_prefix();

    for (unsigned number = 0;; number++) {
        g_autofree char *slot = g_strdup_printf("%s/%s%u", parent, prefix, number);
        g_auto(Fd) leftover = fs_claim_leftover(slot);
        if (leftover >= 0)
            fs_remove_tree(slot, NULL);

        g_auto(Fd) fd = create(slot, folder);
        if (fd < 0 && errno != EEXIST)
            return -1;
        if (fd >= 0 && adopt(fd, slot)) {
            *path = g_steal_pointer(&slot);
            return fd_steal(&fd);
        }
    }
}

Scratch *scratch_new(const char *parent, GError **err)
{
    char *path = NULL;

    if (!fs_make_lasting_dirs(parent, err))
        return NULL;

    Fd fd = draft_open(parent, true, &path);
    if (fd < 0) {
        error_set_errno(err, "cannot create a folder in %s", parent);
        return NULL;
    }
    g_mutex_lock(&scratch_mutex);
    if (!scratch_marks)
        scratch_marks = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(scratch_marks, path, GINT_TO_POINTER(fd));
    g_mutex_unlock(&scratch_mutex);
    return path;
}

void scratch_free(Scratch *path)
{
    void *value = NULL;

    g_mutex_lock(&scratch_mutex);
    bool known = scratch_marks && g_hash_table_steal_extended(scratch_marks, path, NULL, &value);
    g_mutex_unlock(&scratch_mutex);

    /* Once it has been renamed, its old name may be another process's draft. */
    g_auto(Fd) fd = known ? GPOINTER_TO_INT(value) : -1;
    if (path && (!known || is_at(fd, path)) && !is_pinned(path))
        fs_remove_tree(path, NULL);
    g_free(path);
}

bool scratch_pin(const Scratch *path, const char *anchor, GError **err)
{
    g_autofree char *pin = fs_join(path, PIN_NAME);

    return (symlink(anchor, pin) == 0 || fail_errno(err, "cannot create %s", pin)) &&
           fs_sync(path, err) && fs_sync_parent(path, err);
}

/* A network file system reports a full disk only when a descriptor closes. */
static bool flush(Fd fd, FsDurability durability)
{
    if (durability == FS_DURABLE)
        return fsync(fd) == 0;

    Fd copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return copy >= 0 && close(copy) == 0;
}

bool fs_write_from(const char *path, FdFiller *fill, void *data, FsDurability durability,
                   GError **err)
{
    g_autofree char *dir = g_path_get_dirname(path), *draft = NULL;
    g_auto(Fd) fd = draft_open(dir, false, &draft);

    if (fd < 0)
        return fail_errno(err, "cannot write %s", path);
    if (fs_is_in_draft(dir))
        durability = FS_DERIVED;
    if (fill(fd, data, err) && ((flush(fd, durability) && rename(draft, path) == 0) ||
                                fail_errno(err, "cannot write %s", path)))
        return durability == FS_DERIVED || fs_sync(dir, err);
    unlink(draft);
    return false;
}

bool fs_discard(const char *path, GError **err)
{
    g_autofree char *dir = g_path_get_dirname(path), *prefix = own_prefix();
    g_autofree char *bin =
        g_strdup_printf("%s/%s%08x%08x", dir, prefix, g_random_int(), g_random_int());

    if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return fs_remove_tree(path, err) && fs_sync(dir, err);
    if (rename(path, bin) != 0)
        return errno == ENOENT || fail_errno(err, "cannot remove %s", path);
    return fs_sync(dir, err) && fs_remove_tree(bin, err);
}

typedef struct {
    const char *path, *data;
    size_t length;
} Bytes;

static bool put_bytes(Fd fd, void *data, GError **err)
{
    const Bytes *bytes = data;
    return fs_write_all(fd, bytes->data, bytes->length) ||
           fail_errno(err, "cannot write %s", bytes->path);
}

bool fs_write(const char *path, const char *data, size_t length, FsDurability durability,
              GError **err)
{
    return fs_write_from(path, put_bytes, &(Bytes){path, data, length}, durability, err);
}

typedef struct {
    const char *path;
    StreamFiller *fill;
    void *data;
} Stream;

static bool put_stream(Fd fd, void *data, GError **err)
{
    const Stream *stream = data;
    g_auto(Fd) copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    FILE *out = copy < 0 ? NULL : fdopen(copy, "w");

    if (!out)
        return fail_errno(err, "cannot write %s", stream->path);
    fd_steal(&copy);

    bool filled = stream->fill(out, stream->data, err), whole = !ferror(out);
    whole = fclose(out) == 0 && whole;
    return filled && (whole || fail_errno(err, "cannot write %s", stream->path));
}

bool fs_write_stream(const char *path, StreamFiller *fill, void *data, GError **err)
{
    return fs_write_from(path, put_stream, &(Stream){path, fill, data}, FS_DURABLE, err);
}

bool fs_write_text(const char *dir, const char *name, const char *text, GError **err)
{
    g_autofree char *path = fs_join(dir, name);
    return fs_write(path, text, strlen(text), FS_DURABLE, err);
}
