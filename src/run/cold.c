#include "run/cold.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "run/matching.h"

#define WINDOW_BYTES ((off_t)256 << 20)
#define PAGES_TRIED 16
#define MOST_CACHED 0.01
/* Pages that are still being read ahead cannot be dropped yet. */
#define TRIES 5
#define PAUSE_MICROSECONDS 20000

/* What cannot be looked at counts as cached. */
static double share_cached(Fd fd, off_t size)
{
    off_t page = sysconf(_SC_PAGESIZE), pages = (size + page - 1) / page, absent = 0;
    g_autofree unsigned char *resident = g_malloc(MIN(pages, WINDOW_BYTES / page));

    for (off_t at = 0; at < size; at += WINDOW_BYTES) {
        off_t length = MIN(size - at, WINDOW_BYTES);
        void *map = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, at);
        if (map == MAP_FAILED)
            break;
        if (mincore(map, length, resident) == 0)
            for (off_t i = 0; i * page < length; i++)
                absent += !(resident[i] & 1);
        munmap(map, length);
    }
    return (double)(pages - absent) / (double)pages;
}

/* mincore calls every page of another's file resident. A read that may not wait tells the truth. */
static double share_read_at_once(Fd fd, off_t size)
{
    off_t page = sysconf(_SC_PAGESIZE), pages = (size + page - 1) / page;
    int tried = (int)MIN(pages, PAGES_TRIED), cached = 0;
    char byte;

    posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
    for (int i = 0; i < tried; i++) {
        off_t at = pages * i / tried * page;
        cached += preadv2(fd, &(struct iovec){&byte, 1}, 1, at, RWF_NOWAIT) >= 0 || errno != EAGAIN;
        /* It has begun to read the page, which can be dropped only once it has come. */
        (void)!pread(fd, &byte, 1, at);
    }
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    return (double)cached / tried;
}

static char *drop(const char *path)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    double cached = 0;

    if (fd < 0 || fstat(fd, &status) != 0)
        return g_strdup_printf("--cold cannot open %s: %s", path, g_strerror(errno));

    bool shown = status.st_uid == geteuid() || access(path, W_OK) == 0;
    for (int i = 0; status.st_size && i < TRIES && (!i || cached > MOST_CACHED); i++) {
        if (i)
            g_usleep(PAUSE_MICROSECONDS);
        fdatasync(fd); /* dirty pages stay */
        posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
        cached = (shown ? share_cached : share_read_at_once)(fd, status.st_size);
    }
    return cached <= MOST_CACHED
               ? NULL
               : g_strdup_printf("--cold: %.0f%% of %s stays in the page cache, as a file does on "
                                 "tmpfs or while a process maps it",
                                 100 * cached, path);
}

char *cold_drop(const Workload *workload, int seed)
{
    const char *pattern = workload->variant->cold;

    if (text_is_empty(pattern))
        return NULL;

    g_autoptr(GPtrArray) files =
        matching_files(workload, WORDS(pattern), workload_users_dir(workload), seed, true);
    char *failure = files->len ? NULL : g_strdup_printf("--cold=%s matches no file", pattern);
    for (guint i = 0; i < files->len && !failure; i++)
        failure = drop(files->pdata[i]);
    return failure;
}
