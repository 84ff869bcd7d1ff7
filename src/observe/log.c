#include "observe/log.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "observe/strings.h"

/* A timed run may be slowed by this much, or by a hundredth of its length. */
#define ALLOWANCE_NS 300000
/* Signal handlers open files too, on a small stack. */
#define LONGEST_DIR 1024

int64_t log_clock_ns(void)
{
    struct {
        long seconds, nanoseconds;
    } time = {0, 0};

    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return (int64_t)time.seconds * 1000000000 + time.nanoseconds;
}

bool log_spend(Log *log, Spending what, unsigned cost_ns)
{
    if (!log->timed)
        return true;

    unsigned spent = atomic_fetch_add(&log->spent_ns[what], cost_ns) + cost_ns;
    if (spent <= ALLOWANCE_NS || spent <= (log_clock_ns() - log->began_ns) / 100)
        return true;
    atomic_fetch_sub(&log->spent_ns[what], cost_ns);
    return false;
}

void log_add(Log *log, EventKind kind, const char *process, const char *dir, const char *path)
{
    size_t size =
        string_length(process) + (dir ? string_length(dir) + 1 : 0) + string_length(path) + 3;
    size_t start = log->length <= LOG_ROOM ? atomic_fetch_add(&log->length, size) : LOG_ROOM;

    if (start + size > LOG_ROOM)
        return;

    char *at = string_copy(log->events + start + 1, process) + 1;
    log->events[start] = (char)kind;
    string_copy(dir ? string_copy(string_copy(at, dir), "/") : at, path);
}

static long read_dir_of(int fd, char *dir)
{
    char link[32], digits[12], *first = digits + sizeof digits - 1;

    for (*first = '\0'; fd || !*first; fd /= 10)
        *--first = (char)('0' + fd % 10);
    string_copy(string_copy(link, "/proc/self/fd/"), first);
    return syscall(SYS_readlinkat, AT_FDCWD, link, dir, LONGEST_DIR);
}

void log_add_at(Log *log, EventKind kind, const char *process, int at, const char *path)
{
    char dir[LONGEST_DIR];

    if (*path == '/') {
        log_add(log, kind, process, NULL, path);
        return;
    }

    long length = at < 0 ? syscall(SYS_getcwd, dir, sizeof dir) - 1 : read_dir_of(at, dir);
    if (length <= 0 || length >= LONGEST_DIR) {
        log->gave_up = true;
        return;
    }
    dir[length] = '\0';
    log_add(log, kind, process, dir, path);
}

EventKind event_of_open(int flags)
{
    if (flags & (O_DIRECTORY | O_PATH))
        return EVENT_NONE;
    /* touch writes nothing, and a database that is opened for both may not: their dates tell. */
    if (flags & (O_TRUNC | O_APPEND) || (flags & (O_ACCMODE | O_NONBLOCK)) == O_WRONLY)
        return EVENT_WRITE;
    return (flags & O_ACCMODE) == O_WRONLY ? EVENT_NONE : EVENT_READ;
}
