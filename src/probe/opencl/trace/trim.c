#include "probe/opencl/trace/trim.h"

#include "probe/opencl/trace/file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <unistd.h>

/* Write errors stay in `out`, which is checked once at the end. */
static bool copy_bytes(const TraceFile *file, uint64_t offset, uint64_t size, FILE *out,
                       GError **err)
{
    char buffer[1 << 16];

    while (size > 0) {
        size_t piece = MIN(size, sizeof buffer);
        if (!trace_file_read(file, offset, buffer, piece, err))
            return false;
        fwrite(buffer, 1, piece, out);
        offset += piece;
        size -= piece;
    }
    return true;
}

static bool copy_stream(const TraceFile *file, uint64_t stream, FILE *out, uint64_t *size,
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
        fwrite(&trimmed, sizeof trimmed, 1, out);
        if (!copy_bytes(file, offset + sizeof block, block.used, out, err))
            return false;
    }
    return true;
}

static bool copy_file(const TraceFile *file, FILE *out, GError **err)
{
    uint64_t size = file->header.first_block;

    if (!copy_bytes(file, 0, size, out, err))
        return false;
    for (unsigned i = 0; i < file->streams->len; i++)
        if (!copy_stream(file, g_array_index(file->streams, uint64_t, i), out, &size, err))
            return false;

    size = GUINT64_TO_LE(size);
    return (fseek(out, offsetof(CltraceHeader, size), SEEK_SET) == 0 &&
            fwrite(&size, sizeof size, 1, out) == 1 && fflush(out) == 0 && !ferror(out)) ||
           fail_errno(err, "cannot trim %s", file->path);
}

static bool trim_file(const TraceFile *file, GError **err)
{
    g_autofree char *draft = g_strconcat(file->path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(err, "cannot trim %s", file->path);

    FILE *out = fdopen(fd, "wb");
    bool ok = out ? copy_file(file, out, err) : fail_errno(err, "cannot trim %s", file->path);
    bool closed = (out ? fclose(out) : close(fd)) == 0;
    if (ok && (!closed || g_rename(draft, file->path) != 0))
        ok = fail_errno(err, "cannot trim %s", file->path);
    if (!ok)
        g_unlink(draft);
    return ok;
}

bool trace_trim(const char *directory, GError **err)
{
    g_autoptr(GPtrArray) paths = trace_file_list(directory, err);
    if (!paths)
        return false;

    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(TraceFile) file = trace_file_load(paths->pdata[i], err);
        if (!file || (file->header.size > 0 && !trim_file(file, err)))
            return false;
    }
    return true;
}
