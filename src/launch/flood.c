#include "launch/flood.h"

#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_BYTES ((int64_t)LAUNCH_MAX_OUTPUT_GIB << 30)
/* Less output than this is not what fills a disk. */
#define HARMLESS_BYTES ((int64_t)16 << 20)

static int64_t size_of(int fd)
{
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

LaunchFlood flood_check(int out, int err)
{
    int64_t out_size = size_of(out), size = out_size + size_of(err);
    struct statfs disk;

    if (size > MAX_BYTES)
        return FLOOD_PAST_LIMIT;
    /* It has taken three quarters of the room that it had. */
    if (size > HARMLESS_BYTES && fstatfs(out_size > size / 2 ? out : err, &disk) == 0 &&
        disk.f_blocks && (int64_t)disk.f_bavail * disk.f_bsize < size / 3)
        return FLOOD_FILLING_DISK;
    return FLOOD_NONE;
}

void flood_discard(int fd)
{
    if (size_of(fd) > HARMLESS_BYTES)
        (void)!ftruncate(fd, 0);
}
