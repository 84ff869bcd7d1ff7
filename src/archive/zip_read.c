#include "archive/zip_read.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "archive/manifest.h"
#include "archive/repeats.h"
#include "archive/zip_directory.h"
#include "base/fs.h"
#include "base/interrupt.h"
#include "base/text.h"

#define READ_BLOCK 65536
#define MANY_MEMBERS 1000
#define SYNC_PAUSE_MICROSECONDS 100000

typedef struct archive ZipInput;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipInput, archive_read_free)

typedef struct {
    ZipInput *input;
    const char *name;
    guint64 bytes; /* as declared */
    bool executable;
} Member;

typedef struct {
    const char *dir;
    ArchiveSize declared, written;
    GString *root; /* what precedes the repo's own names; NULL until one is seen */
    Manifest *manifest;
} Job;

typedef bool MemberVisitor(Job *job, const Member *member, GError **err);

static void job_clear(Job *job)
{
    if (job->root)
        g_string_free(job->root, true);
    g_clear_pointer(&job->manifest, g_tree_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static bool visit_header(Job *job, ZipInput *input, struct archive_entry *header,
                         MemberVisitor *visit, GError **err)
{
    const char *name = archive_entry_pathname(header);

    if (!name)
        return fail(err, "a member's name is not UTF-8");
    while (g_str_has_prefix(name, "./"))
        name += 2;

    Member member = {input, name, archive_entry_size(header), archive_entry_perm(header) & S_IXUSR};
    if (archive_entry_filetype(header) == AE_IFDIR)
        return true;
    if (!member_check_name(name, err))
        return fail_in(err, "%.200s: ", name);
    if (member_is_private(name))
        return true;
    if (archive_entry_filetype(header) != AE_IFREG)
        return fail(err, "%s: it is a link or a special file, and only plain files are taken",
                    name);
    if (archive_entry_is_encrypted(header))
        return fail(err, "%s: it is encrypted", name);
    return visit(job, &member, err) || fail_in(err, "%s: ", name);
}

static bool each_member(Job *job, Fd fd, MemberVisitor *visit, GError **err)
{
    g_autoptr(ZipInput) input = archive_read_new();
    struct archive_entry *header;
    int status;

    /* The streaming reader would accept an archive that was cut short. */
    archive_read_support_format_zip_seekable(input);
    if (lseek(fd, 0, SEEK_SET) != 0 || archive_read_open_fd(input, fd, READ_BLOCK) != ARCHIVE_OK)
        return fail(err, "it is not a zip file, or it is empty or cut short");
    while ((status = archive_read_next_header(input, &header)) == ARCHIVE_OK) {
        if (!visit_header(job, input, header, visit, err) || !interrupt_check(err))
            return false;
    }
    return status == ARCHIVE_EOF || fail(err, "it is damaged: %s", archive_complaint(input));
}

/* The length of the next block, 0 at the end, or -1. A bad CRC is only a warning to libarchive. */
static gssize next_block(const Member *member, guint64 done, const void **block, GError **err)
{
    size_t length = 0;
    la_int64_t offset;
    int status = ARCHIVE_OK;

    while (status == ARCHIVE_OK && !length)
        status = archive_read_data_block(member->input, block, &length, &offset);
    if (status == ARCHIVE_EOF)
        return 0;
    if (status != ARCHIVE_OK)
        error_set(err, CKX_FAILED, "it is damaged: %s", archive_complaint(member->input));
    else if (length > member->bytes - done)
        error_set(err, CKX_FAILED, "it is longer than the archive says");
    else if (interrupt_check(err))
        return (gssize)length;
    return -1;
}

static bool ends_in(const char *name, const char *tail)
{
    size_t before = strlen(name) - strlen(tail);
    return g_str_has_suffix(name, tail) && (!before || name[before - 1] == '/');
}

/* The repo's root is the shallowest folder with a descriptor in it or an entry beneath it. */
static void look_for_root(Job *job, const char *name)
{
    bool describes_entry = ends_in(name, ".cm/meta.json") || ends_in(name, ".cm/data.json");
    int parts = describes_entry ? 4 : 1;
    const char *start = name + strlen(name);

    if (!describes_entry && !ends_in(name, ".ckr.json"))
        return;
    while (start > name && (start[-1] != '/' || --parts > 0))
        start--;
    if (parts > 1 || (job->root && job->root->len <= (size_t)(start - name)))
        return;
    job->root = job->root ? g_string_truncate(job->root, 0) : g_string_new(NULL);
    g_string_append_len(job->root, name, start - name);
}

static bool read_manifest(Job *job, const Member *member, GError **err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const void *block;
    gssize length;

    if (job->manifest)
        return fail(err, "the archive has it twice");
    if (member->bytes > MANIFEST_MAX_BYTES)
        return fail(err, "it is larger than the limit of %d MiB", MANIFEST_MAX_BYTES >> 20);
    while ((length = next_block(member, text->len, &block, err)) > 0)
        g_string_append_len(text, block, length);
    job->manifest = length == 0 ? manifest_parse(text->str, err) : NULL;
    return job->manifest != NULL;
}

/* A manifest beneath a prefix was repacked by hand or by a host, and no longer speaks for it. */
static bool survey(Job *job, const Member *member, GError **err)
{
    look_for_root(job, member->name);
    return archive_size_add(&job->declared, member->bytes, err) &&
           (!text_equal(member->name, MANIFEST_NAME) || read_manifest(job, member, err));
}

/* From the end, since usually only the last few are missing. */
static bool make_folders_for(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path);
    return mkdir(dir, 0777) == 0 ||
           (errno == ENOENT && make_folders_for(dir) && mkdir(dir, 0777) == 0);
}

/* No link is ever made under the new folder, so a checked name cannot leave it. */
static Fd create_file(const char *path, bool executable)
{
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    mode_t mode = executable ? 0777 : 0666;
    Fd fd = open(path, flags, mode);

    return fd < 0 && errno == ENOENT && make_folders_for(path) ? open(path, flags, mode) : fd;
}

static bool extract(Job *job, const Member *member, GError **err)
{
    const char *name = text_after(member->name, job->root->str);

    if (!name)
        return fail(err, "it is outside the repo's folder, %s", job->root->str);
    if (text_equal(name, MANIFEST_NAME))
        return true;

    g_autofree char *path = fs_join(job->dir, name);
    g_auto(Fd) fd = create_file(path, member->executable);
    if (fd < 0)
        return errno == EEXIST || errno == ENOTDIR ? fail(err, "the archive uses this name twice")
                                                   : fail_errno(err, "cannot create it");

    g_autoptr(GChecksum) sum = job->manifest ? g_checksum_new(G_CHECKSUM_SHA256) : NULL;
    const void *block;
    guint64 done = 0;
    gssize length;
    for (; (length = next_block(member, done, &block, err)) > 0; done += length) {
        if (!fs_write_all(fd, block, length))
            return fail_errno(err, "cannot write it");
        if (sum)
            g_checksum_update(sum, block, length);
    }
    return length == 0 && archive_size_add(&job->written, done, err) &&
           (!sum || manifest_check(job->manifest, name, g_checksum_get_string(sum), err));
}

static bool check_room(const Job *job, GError **err)
{
    struct statvfs disk;

    if (statvfs(job->dir, &disk) != 0 || !disk.f_blocks ||
        job->declared.bytes <= (guint64)disk.f_bavail * disk.f_frsize)
        return true;

    g_autofree char *size = g_format_size_full(job->declared.bytes, G_FORMAT_SIZE_IEC_UNITS);
    return fail(err, "it unpacks to %s, which is more than the disk has free", size);
}

typedef struct {
    Fd dir;
    GAsyncQueue *stop;
} WriteBehind;

/* Returns the first failure's errno. */
static void *sync_until_stopped(void *data)
{
    const WriteBehind *writer = data;

    while (!g_async_queue_timeout_pop(writer->stop, SYNC_PAUSE_MICROSECONDS)) {
        if (syncfs(writer->dir) != 0)
            return GINT_TO_POINTER(errno);
    }
    return NULL;
}

/*
 * Many files are sent to the disk while more are being written, so that the last sync has little
 * to do. If no thread can be had, that costs only time.
 */
static bool extract_all(Job *job, Fd fd, GError **err)
{
    g_auto(Fd) dir = job->declared.members >= MANY_MEMBERS
                         ? open(job->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                         : -1;
    g_autoptr(GAsyncQueue) stop = g_async_queue_new();
    WriteBehind writer = {dir, stop};
    GThread *thread = dir >= 0 ? g_thread_try_new("sync", sync_until_stopped, &writer, NULL) : NULL;
    bool extracted = each_member(job, fd, extract, err);

    g_async_queue_push(stop, &writer);
    /* A later sync would not report the disk's failure again. */
    errno = thread ? GPOINTER_TO_INT(g_thread_join(thread)) : 0;
    return extracted && (!errno || fail_errno(err, "cannot write its files"));
}

static bool unpack(Job *job, Fd fd, GError **err)
{
    /* The first pass reads only headers, so that most refusals come before any writing. */
    if (!zip_check_directory(fd, err) || !each_member(job, fd, survey, err))
        return false;
    if (!job->root)
        return fail(err, "it is not a CK archive: it has no .ckr.json and no "
                         "MODULE/ENTRY/.cm/meta.json");
    return check_room(job, err) && extract_all(job, fd, err) &&
           (!job->manifest || manifest_check_all_seen(job->manifest, err)) &&
           repeats_restore(job->dir, &job->written, err) && interrupt_check(err);
}

bool zip_unpack(const char *path, const char *dir, Unpacked *unpacked, GError **err)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    g_auto(Job) job = {.dir = dir};

    if (fd < 0 && strstr(path, "://"))
        return fail(err, "ckx fetches nothing: download %s first, and name the file", path);
    if (fd < 0)
        return fail_errno(err, "cannot read %s", path);
    if (!fs_is_file(path))
        return fail(err, "cannot import %s: it is not a plain file", path);
    if ((guint64)fs_size(path) > ARCHIVE_MAX_BYTES)
        return fail(err, "cannot import %s: it is larger than the limit of %d GiB", path,
                    (int)(ARCHIVE_MAX_BYTES >> 30));
    if (!unpack(&job, fd, err))
        return fail_in(err, "cannot import %s: ", path);
    *unpacked = (Unpacked){job.written, job.manifest != NULL};
    return true;
}
