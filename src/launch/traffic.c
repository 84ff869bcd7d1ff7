#include "launch/traffic.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static int counts_file = -1;
static atomic_size_t own_bytes;
static int64_t read_before, written_before;

ssize_t traffic_own_read(int fd, void *buffer, size_t room)
{
    ssize_t got = pread(fd, buffer, room, 0);

    own_bytes += got > 0 ? (size_t)got : 0;
    return got;
}

static bool read_counts(int64_t *read, int64_t *written)
{
    char text[256] = "";

    return traffic_own_read(counts_file, text, sizeof text - 1) > 0 &&
           sscanf(text, "rchar: %" SCNd64 " wchar: %" SCNd64, read, written) == 2;
}

void traffic_start(void)
{
    if (counts_file < 0)
        counts_file = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
    own_bytes = 0;
    read_counts(&read_before, &written_before);
}

void traffic_read(LaunchReply *reply)
{
    int64_t own = (int64_t)own_bytes, read, written;

    reply->bytes_read = reply->bytes_written = -1;
    if (!read_counts(&read, &written))
        return;
    reply->bytes_read = read - read_before > own ? read - read_before - own : 0;
    reply->bytes_written = written - written_before;
}
