#include "probe/opencl/trace/trim.h"

#include <unistd.h>

#include "base/fields.h"
#include "base/fs_draft.h"
#include "probe/opencl/trace/file.h"

static bool put(const TraceFile *file, Fd out, const void *bytes, size_t size, GError **err)
{
    return fs_write_all(out, bytes, size) || fail_errno(err, "cannot trim %s", file->path);
}

static bool copy_bytes(const TraceFile *file, uint64_t offset, uint64_t size, Fd out, GError **err)
{
    char buffer[1 << 16];

    for (size_t piece; (piece = MIN(size, sizeof buffer)); offset += piece, size -= piece) {
        if (!trace_file_read(file, offset, buffer, piece, err) ||
            !put(file, out, buffer, piece, err))
            return false;
    }
    return true;
}

static bool copy_stream(const TraceFile *file, uint64_t stream, Fd out, uint64_t *size,
                        GError **err)
{
    uint64_t new_stream = *size;
    CltraceBlock block;

    for (uint64_t offset = stream; offset; offset = block.next) {
        if (!trace_file_block(file, offset, &block, err))
            return false;
        *size += sizeof block + (uint64_t)block.used;

        CltraceBlock trimmed = {GUINT64_TO_LE(new_stream), block.next ? GUINT64_TO_LE(*size) : 0,
                                GUINT32_TO_LE(block.used), GUINT32_TO_LE(block.used)};
        if (!put(file, out, &trimmed, sizeof trimmed, err) ||
            !copy_bytes(file, offset + sizeof block, block.used, out, err))
            return false;
    }
    return true;
}

static bool copy_file(Fd out, void *data, GError **err)
{
    const TraceFile *file = data;
    uint64_t size = file->header.first_block;

    if (!copy_bytes(file, 0, size, out, err))
        return false;
    for (unsigned i = 0; i < file->streams->len; i++)
        if (!copy_stream(file, g_array_index(file->streams, uint64_t, i), out, &size, err))
            return false;

    size = GUINT64_TO_LE(size);
    return pwrite(out, &size, sizeof size, offsetof(CltraceHeader, size)) == sizeof size ||
           fail_errno(err, "cannot trim %s", file->path);
}

bool trace_trim(const char *directory, GError **err)
{
    g_autoptr(GPtrArray) paths = trace_file_list(directory, err);
    if (!paths)
        return false;

    LIST_EACH (const char, path, paths) {
        g_autoptr(TraceFile) file = trace_file_load(path, err);
        if (!file ||
            (file->header.size > 0 && !fs_write_from(file->path, copy_file, file, FS_DERIVED, err)))
            return false;
    }
    return true;
}
