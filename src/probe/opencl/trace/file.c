#include "probe/opencl/trace/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { HEADER_LIMIT = 1 << 20, STREAM_LIMIT = 1 << 16, NAME_LIMIT = 256 };

GPtrArray *trace_file_list(const char *directory, GError **err)
{
    g_autoptr(GDir) dir = g_dir_open(directory, 0, err);
    if (!dir)
        return NULL;

    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(dir); name; name = g_dir_read_name(dir))
        if (name[0] != '.' && g_str_has_suffix(name, CLTRACE_SUFFIX))
            g_ptr_array_add(paths, g_build_filename(directory, name, NULL));
    g_ptr_array_sort(paths, text_pointer_compare);
    return paths;
}

bool trace_file_damaged(const TraceFile *file, uint64_t offset, const char *cause, GError **err)
{
    return fail(err, "%s: byte %" PRIu64 ": %s", file->path, offset, cause);
}

/* No descriptor is kept, because a trace may have more files than a process may hold open. */
bool trace_file_read(const TraceFile *file, uint64_t offset, void *into, size_t size, GError **err)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, "cannot read %s", file->path);

    ssize_t count = pread(fd, into, size, (off_t)offset);
    if (count < 0)
        error_set_errno(err, "cannot read %s", file->path);
    else if ((size_t)count < size)
        trace_file_damaged(file, offset + count, "the file is cut short", err);
    close(fd);
    return count >= 0 && (size_t)count == size;
}

bool trace_file_block(const TraceFile *file, uint64_t offset, CltraceBlock *block, GError **err)
{
    uint64_t size = file->header.size;

    if (offset > size || size - offset < sizeof *block)
        return trace_file_damaged(file, offset, "a block lies outside the file", err);
    if (!trace_file_read(file, offset, block, sizeof *block, err))
        return false;
    *block = (CltraceBlock){GUINT64_FROM_LE(block->stream), GUINT64_FROM_LE(block->next),
                            GUINT32_FROM_LE(block->capacity), GUINT32_FROM_LE(block->used)};

    uint64_t end = offset + sizeof *block + block->capacity;
    if (end > size || block->used > block->capacity)
        return trace_file_damaged(file, offset, "a block has an impossible size", err);
    if (block->next && block->next < end)
        return trace_file_damaged(file, offset, "a block leads backwards", err);
    if (block->next >= size) /* added by a running process since the header was read */
        block->next = 0;
    return true;
}

static bool read_header(TraceFile *file, uint64_t file_size, GError **err)
{
    CltraceHeader *header = &file->header;

    if (!trace_file_read(file, 0, header, sizeof *header, err))
        return false;
    if (memcmp(header->magic, CLTRACE_MAGIC, sizeof header->magic) != 0)
        return trace_file_damaged(file, 0, "not an OpenCL trace", err);
    header->version = GUINT32_FROM_LE(header->version);
    header->flags = GUINT32_FROM_LE(header->flags);
    header->size = GUINT64_FROM_LE(header->size);
    header->realtime_ns = GUINT64_FROM_LE(header->realtime_ns);
    header->monotonic_ns = GUINT64_FROM_LE(header->monotonic_ns);
    header->first_block = GUINT32_FROM_LE(header->first_block);
    header->process = GUINT32_FROM_LE(header->process);
    header->pointer_bytes = GUINT32_FROM_LE(header->pointer_bytes);
    header->call_count = GUINT16_FROM_LE(header->call_count);
    header->field_count = GUINT16_FROM_LE(header->field_count);

    if (header->version != CLTRACE_VERSION) {
        g_autofree char *cause =
            g_strdup_printf("trace format version %" PRIu32 ", but this ckx reads version %d",
                            header->version, CLTRACE_VERSION);
        return trace_file_damaged(file, offsetof(CltraceHeader, version), cause, err);
    }
    if (header->size > file_size)
        return trace_file_damaged(file, file_size, "the file is cut short", err);
    if (header->first_block <= sizeof *header ||
        header->first_block > MIN(header->size, HEADER_LIMIT))
        return trace_file_damaged(file, offsetof(CltraceHeader, first_block),
                                  "the header has an impossible size", err);
    file->incomplete = header->flags & CLTRACE_FLAG_LOST;
    return true;
}

static char *take_name(const char **at, const char *end)
{
    const char *name = *at;
    const char *stop = memchr(name, '\0', MIN((size_t)(end - name), NAME_LIMIT));

    if (!stop)
        return NULL;
    *at = stop + 1;
    return g_utf8_make_valid(name, -1);
}

static bool take_names(const char **at, const char *end, unsigned count, GPtrArray *names)
{
    while (names->len < count) {
        char *name = take_name(at, end);
        if (!name)
            return false;
        g_ptr_array_add(names, name);
    }
    return true;
}

static bool read_names(TraceFile *file, GError **err)
{
    size_t size = file->header.first_block - sizeof file->header;
    g_autofree char *names = g_malloc(size);
    const char *at = names;

    if (!trace_file_read(file, sizeof file->header, names, size, err))
        return false;
    file->program = take_name(&at, names + size);
    return (file->program &&
            take_names(&at, names + size, file->header.call_count, file->call_names) &&
            take_names(&at, names + size, file->header.field_count, file->field_names)) ||
           trace_file_damaged(file, file->header.first_block, "a name is missing or too long", err);
}

/* `links` maps the offset of each block that is still to come to the stream that leads to it. */
static bool link_block(TraceFile *file, GHashTable *links, uint64_t offset,
                       const CltraceBlock *block, GError **err)
{
    const uint64_t *link = g_hash_table_lookup(links, &offset);

    if (block->stream == offset && !link)
        g_array_append_val(file->streams, offset);
    else if (link && link[1] == block->stream)
        g_hash_table_remove(links, &offset);
    else if (link || block->used || block->next) /* a crash may leave an empty block unlinked */
        return trace_file_damaged(file, offset, "a block belongs to no stream", err);
    if (file->streams->len > STREAM_LIMIT)
        return trace_file_damaged(file, offset, "more than 65536 streams", err);

    const uint64_t onward[] = {block->next, block->stream};
    return !block->next || g_hash_table_add(links, g_memdup2(onward, sizeof onward)) ||
           trace_file_damaged(file, offset, "two blocks lead to the same one", err);
}

/* Also proves that every byte is in one stream at most, which bounds the work of reading. */
static bool find_streams(TraceFile *file, GError **err)
{
    g_autoptr(GHashTable) links = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    CltraceBlock block = {0};

    for (uint64_t offset = file->header.first_block; offset < file->header.size;
         offset += sizeof block + (uint64_t)block.capacity)
        if (!trace_file_block(file, offset, &block, err) ||
            !link_block(file, links, offset, &block, err))
            return false;
    return g_hash_table_size(links) == 0 ||
           trace_file_damaged(file, file->header.size, "a block that another leads to is missing",
                              err);
}

TraceFile *trace_file_load(const char *path, GError **err)
{
    g_autoptr(TraceFile) file = g_new0(TraceFile, 1);
    file->path = g_strdup(path);
    file->call_names = g_ptr_array_new_with_free_func(g_free);
    file->field_names = g_ptr_array_new_with_free_func(g_free);
    file->streams = g_array_new(false, false, sizeof(uint64_t));

    struct stat status;
    if (stat(path, &status) != 0) {
        error_set_errno(err, "cannot read %s", path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        trace_file_damaged(file, 0, "not a regular file", err);
        return NULL;
    }
    /* The tracer leaves a file empty when it has no room even for the header. */
    file->incomplete = status.st_size == 0;
    if (status.st_size > 0 && !(read_header(file, (uint64_t)status.st_size, err) &&
                                read_names(file, err) && find_streams(file, err)))
        return NULL;
    return g_steal_pointer(&file);
}

void trace_file_free(TraceFile *file)
{
    g_free(file->path);
    g_free(file->program);
    g_ptr_array_unref(file->call_names);
    g_ptr_array_unref(file->field_names);
    g_array_unref(file->streams);
    g_free(file);
}
