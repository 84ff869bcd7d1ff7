#include "archive/zip_write.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "record/kept.h"

typedef struct archive ZipOutput;
typedef struct archive_entry ZipHeader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipOutput, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipHeader, archive_entry_free)

/* Where a member's content has been changed. */
typedef struct {
    guint64 offset, length;
    bool runs;
    char sha256[SHA256_DIGITS + 1]; /* may be empty */
} Change;

typedef struct {
    bool is_file;
    Change *change;
    char value[]; /* the file's path, or the content */
} Source;

struct ZipContents {
    GHashTable *sources; /* by member name */
};

typedef struct {
    ZipOutput *output;
    GChecksum *sum; /* of the member being written */
    ArchiveSize *size;
    bool sum_is_known;
} Writer;

static void source_free(void *source)
{
    g_free(((Source *)source)->change);
    g_free(source);
}

ZipContents *zip_contents_new(void)
{
    ZipContents *contents = g_new(ZipContents, 1);

    contents->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_free);
    return contents;
}

void zip_contents_free(ZipContents *contents)
{
    g_hash_table_unref(contents->sources);
    g_free(contents);
}

static Source *add_source(ZipContents *contents, const char *name, const char *value, size_t length,
                          bool is_file)
{
    Source *source = g_malloc(sizeof *source + length + 1);

    *source = (Source){.is_file = is_file};
    memcpy(source->value, value, length);
    source->value[length] = '\0';
    g_hash_table_insert(contents->sources, g_strdup(name), source);
    return source;
}

void zip_contents_add_file(ZipContents *contents, const char *name, const char *path)
{
    /* A repo that CK unpacked still holds the manifest of the archive it came from. */
    if (!text_equal(name, MANIFEST_NAME))
        add_source(contents, name, path, strlen(path), true);
}

void zip_contents_add_text(ZipContents *contents, const char *name, const char *text)
{
    add_source(contents, name, text, strlen(text), false);
}

void zip_contents_change(ZipContents *contents, const char *name, const NewContent *content)
{
    const char *original = zip_contents_path(contents, name);
    const char *value = content->data ? content->data : content->path;
    Change *change = g_new(Change, 1);
    struct stat status;

    *change = (Change){content->offset, content->length,
                       original && stat(original, &status) == 0 && status.st_mode & S_IXUSR, ""};
    g_strlcpy(change->sha256, content->sha256 ? content->sha256 : "", sizeof change->sha256);
    add_source(contents, name, value, content->data ? content->length : strlen(value),
               !content->data)
        ->change = change;
}

void zip_contents_remove(ZipContents *contents, const char *name)
{
    g_hash_table_remove(contents->sources, name);
}

bool zip_contents_rename(ZipContents *contents, const char *from, const char *to)
{
    g_autofree void *key = NULL;
    void *source = NULL;

    return g_hash_table_steal_extended(contents->sources, from, &key, &source) &&
           g_hash_table_insert(contents->sources, g_strdup(to), source);
}

const char **zip_contents_names(const ZipContents *contents)
{
    guint count;
    const char **names = (const char **)g_hash_table_get_keys_as_array(contents->sources, &count);

    qsort((void *)names, count, sizeof *names, text_pointer_compare);
    return names;
}

const char *zip_contents_path(const ZipContents *contents, const char *name)
{
    const Source *source = g_hash_table_lookup(contents->sources, name);
    return source->is_file ? source->value : NULL;
}

const char *zip_contents_text(const ZipContents *contents, const char *name)
{
    const Source *source = g_hash_table_lookup(contents->sources, name);
    return source->is_file ? NULL : source->value;
}

bool zip_contents_is_large(const ZipContents *contents, const char *name)
{
    const Source *source = g_hash_table_lookup(contents->sources, name);

    return source->is_file && (source->change ? (off_t)source->change->length
                                              : fs_size(source->value)) > LARGE_FILE_BYTES;
}

bool zip_contents_are_twins(const ZipContents *contents, const char *one, const char *other)
{
    const Source *a = g_hash_table_lookup(contents->sources, one),
                 *b = g_hash_table_lookup(contents->sources, other);

    if (!a->change || !b->change)
        return !a->change && !b->change && files_are_twins(a->value, b->value);
    return *a->change->sha256 && text_equal(a->change->sha256, b->change->sha256) &&
           a->change->runs == b->change->runs;
}

static bool fail_output(ZipOutput *output, GError **err)
{
    int cause = archive_errno(output);
    return fail(err, "%s", cause > 0 ? g_strerror(cause) : archive_complaint(output));
}

/* With no time set, every time zone gives 1980-01-01. */
static bool begin_member(Writer *writer, const char *name, guint64 bytes, bool runs, GError **err)
{
    g_autoptr(ZipHeader) header = archive_entry_new();

    if (!member_check_name(name, err) || !archive_size_add(writer->size, bytes, err))
        return false;
    archive_entry_set_pathname(header, name);
    archive_entry_set_mode(header, AE_IFREG | (runs ? 0755 : 0644));
    archive_entry_set_size(header, (la_int64_t)bytes);
    g_checksum_reset(writer->sum);
    return archive_write_header(writer->output, header) == ARCHIVE_OK ||
           fail_output(writer->output, err);
}

static bool put(Writer *writer, const void *data, size_t length, GError **err)
{
    if (!writer->sum_is_known)
        g_checksum_update(writer->sum, data, (gssize)length);
    if (length && archive_write_data(writer->output, data, length) != (la_ssize_t)length)
        return fail_output(writer->output, err);
    return interrupt_check(err);
}

static bool write_text(Writer *writer, const char *name, const char *text, const Change *change,
                       GError **err)
{
    size_t length = change ? change->length : strlen(text);

    return begin_member(writer, name, length, change && change->runs, err) &&
           put(writer, text, length, err);
}

/* A journal that is still growing is taken as it was when it was opened. */
static bool write_file(Writer *writer, const char *name, const char *path, const Change *change,
                       GError **err)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    char buffer[65536];

    if (fd < 0 || fstat(fd, &status) != 0 ||
        (change && lseek(fd, (off_t)change->offset, SEEK_SET) < 0))
        return fail_errno(err, "cannot read %s", path);

    guint64 length = change ? change->length : (guint64)status.st_size;
    if (!begin_member(writer, name, length, change ? change->runs : status.st_mode & S_IXUSR, err))
        return false;
    for (guint64 left = length; left;) {
        ssize_t got = read(fd, buffer, MIN(left, sizeof buffer));
        if (got <= 0)
            return got ? fail_errno(err, "cannot read %s", path)
                       : fail(err, "%s shrank while it was being read", path);
        if (!put(writer, buffer, got, err))
            return false;
        left -= got;
    }
    return true;
}

static bool write_members(Writer *writer, const ZipContents *contents, GError **err)
{
    g_autoptr(GString) manifest = g_string_new(NULL);
    g_autofree const char **names = zip_contents_names(contents);
    GHashTable *sources = contents->sources;

    for (guint i = 0; names[i]; i++) {
        const Source *source = g_hash_table_lookup(sources, names[i]);
        /* Accents are composed when an archive is read. */
        g_autofree char *composed = g_utf8_normalize(names[i], -1, G_NORMALIZE_NFC);
        if (composed && strcmp(composed, names[i]) != 0 && g_hash_table_contains(sources, composed))
            return fail(
                err,
                "two files are both named %s, with their accents stored differently; rename one",
                composed);
        writer->sum_is_known = source->change && *source->change->sha256;
        if (!(source->is_file ? write_file : write_text)(writer, names[i], source->value,
                                                         source->change, err))
            return fail_in(err, "%s: ", names[i]);
        g_string_append_printf(manifest, "%s  %s\n",
                               writer->sum_is_known ? source->change->sha256
                                                    : g_checksum_get_string(writer->sum),
                               names[i]);
    }
    return write_text(writer, MANIFEST_NAME, manifest->str, NULL, err);
}

static bool write_draft(const ZipContents *contents, Fd fd, ArchiveSize *size, GError **err)
{
    g_autoptr(ZipOutput) output = archive_write_new();
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    if (archive_write_set_format_zip(output) != ARCHIVE_OK ||
        archive_write_set_bytes_in_last_block(output, 1) != ARCHIVE_OK ||
        archive_write_open_fd(output, fd) != ARCHIVE_OK)
        return fail_output(output, err);
    if (!write_members(&(Writer){output, sum, size, false}, contents, err))
        return false;
    return archive_write_close(output) == ARCHIVE_OK || fail_output(output, err);
}

typedef struct {
    const ZipContents *contents;
    const char *path;
    ArchiveSize *size;
} Order;

static bool put_archive(Fd fd, void *data, GError **err)
{
    const Order *order = data;
    return write_draft(order->contents, fd, order->size, err) ||
           fail_in(err, "cannot write %s: ", order->path);
}

bool zip_write(const ZipContents *contents, const char *path, ArchiveSize *size, GError **err)
{
    return fs_write_from(path, put_archive, &(Order){contents, path, size}, FS_DURABLE, err);
}
