#include "redact/file_set.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "record/kept.h"

#define LARGEST_READ (256 << 10)

GBytes *rewrite_read_file(const char *path, GError **err)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0) {
        if (status.st_size > LARGEST_READ) {
            g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, err);
            if (!file)
                g_prefix_error(err, "cannot read %s: ", path);
            return file ? g_mapped_file_get_bytes(file) : NULL;
        }

        g_autofree char *data = g_malloc(status.st_size + 1);
        ssize_t got, length = 0;
        while ((got = read(fd, data + length, status.st_size - length)) > 0 &&
               (length += got) < status.st_size)
            continue;
        if (got >= 0)
            return g_bytes_new_take(g_steal_pointer(&data), length);
    }
    error_set_errno(err, "cannot read %s", path);
    return NULL;
}

char *file_set_locate_large(const FileSet *files, const char *name)
{
    g_autofree char *path = files->locate ? files->locate(name, files->data) : NULL;
    return path && fs_size(path) > LARGE_FILE_BYTES ? g_steal_pointer(&path) : NULL;
}

char *file_entry(const char *name)
{
    const char *entry = strchr(name, '/'), *end = entry ? strchr(entry + 1, '/') : NULL;
    return g_strndup(name, end ? end - name : 0);
}

char *file_label(const char *entry, const char *file)
{
    g_autofree char *cid = g_strdelimit(g_strdup(entry), "/", ':');
    return g_strconcat(cid, *cid ? ": " : "", file, NULL);
}
