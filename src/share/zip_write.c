#include "share/zip_write.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/interrupt.h"
#include "base/text.h"

typedef struct archive ZipOutput;
typedef struct archive_entry ZipHeader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipOutput, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipHeader, archive_entry_free)

typedef struct {
    bool is_file;
    char value[]; /* the file's path, or the text */
} Source;

struct ZipContents {
    GHashTable *sources; /* by member name */
};

typedef struct {
    ZipOutput *output;
    GChecksum *sum; /* of the member being written */
    ArchiveSize *size;
} Writer;

ZipContents *zip_contents_new(void)
{
    ZipContents *contents = g_new(ZipContents, 1);

    contents->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return contents;
}

void zip_contents_free(ZipContents *contents)
{
    g_hash_table_unref(contents->sources);
    g_free(contents);
}

static void add_source(ZipContents *contents, const char *name, const char *value, bool is_file)
{
    size_t size = strlen(value) + 1;
    Source *source = g_malloc(sizeof *source + size);

    source->is_file = is_file;
    g_strlcpy(source->value, value, size);
    g_hash_table_insert(contents->sources, g_strdup(name), source);
}

void zip_contents_add_file(ZipContents *contents, const char *name, const char *path)
{
    /* A repo that CK unpacked still holds the manifest of the archive it came from. */
    if (!text_equal(name, MANIFEST_NAME))
        add_source(contents, name, path, true);
}

void zip_contents_add_text(ZipContents *contents, const char *name, const char *text)
{
    add_source(contents, name, text, false);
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
    g_checksum_update(writer->sum, data, (gssize)length);
    if (length && archive_write_data(writer->output, data, length) != (la_ssize_t)length)
        return fail_output(writer->output, err);
    return interrupt_check(err);
}

static bool write_text(Writer *writer, const char *name, const char *text, GError **err)
{
    size_t length = strlen(text);
    return begin_member(writer, name, length, false, err) && put(writer, text, length, err);
}

/* A journal that is still growing is taken as it was when it was opened. */
static bool write_file(Writer *writer, const char *name, const char *path, GError **err)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    char buffer[65536];

    if (fd < 0 || fstat(fd, &status) != 0)
        return fail_errno(err, "cannot read %s", path);
    if (!begin_member(writer, name, status.st_size, status.st_mode & S_IXUSR, err))
        return false;
    for (guint64 left = status.st_size; left;) {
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
        if (!(source->is_file ? write_file : write_text)(writer, names[i], source->value, err))
            return fail_in(err, "%s: ", names[i]);
        g_string_append_printf(manifest, "%s  %s\n", g_checksum_get_string(writer->sum), names[i]);
    }
    return write_text(writer, MANIFEST_NAME, manifest->str, err);
}

static bool write_draft(const ZipContents *contents, Fd fd, ArchiveSize *size, GError **err)
{
    g_autoptr(ZipOutput) output = archive_write_new();
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    if (archive_write_set_format_zip(output) != ARCHIVE_OK ||
        archive_write_set_bytes_in_last_block(output, 1) != ARCHIVE_OK ||
        archive_write_open_fd(output, fd) != ARCHIVE_OK)
        return fail_output(output, err);
    if (!write_members(&(Writer){output, sum, size}, contents, err))
        return false;
    if (archive_write_close(output) != ARCHIVE_OK)
        return fail_output(output, err);
    return true;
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
