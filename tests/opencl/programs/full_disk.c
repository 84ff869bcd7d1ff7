/* Preloaded, this makes the disk look full once a write would pass $DISK_BYTES. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

ssize_t pwrite64(int fd, const void *data, size_t size, off64_t offset)
{
    ssize_t (*next)(int, const void *, size_t, off64_t) = dlsym(RTLD_NEXT, "pwrite64");
    const char *limit = getenv("DISK_BYTES");
    off64_t room = limit ? strtol(limit, NULL, 10) - offset : 0;

    if (room <= 0) {
        errno = ENOSPC;
        return -1;
    }
    return next(fd, data, (off64_t)size < room ? size : (size_t)room, offset);
}
