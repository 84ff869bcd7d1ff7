#include "base/observer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/events.h"
#include "base/fs.h"
#include "base/paths.h"
#include "base/supervisor.h"
#include "observe/executable.h"

struct Observer {
    Accesses *accesses;
    Fd memory, library, filter;
    Log *log;
    Supervisor *supervisor;
    char **room;
    char *dir; /* the job's */
};

static Fd open_helper(const char *name)
{
    g_autofree char *path = path_of_helper(name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* By way of /proc, since the loader cannot take a path with a space or a colon. */
static bool describe_to_job(Observer *observer)
{
    Log *log = observer->log;
    g_autofree char *self = g_file_read_link("/proc/self", NULL);
    Executable filter;

    if (!self)
        return false;
    g_snprintf(log->variable, sizeof log->variable, LOG_VARIABLE "=/proc/%s/fd/%d", self,
               observer->memory);
    g_snprintf(log->library, sizeof log->library, "/proc/%s/fd/%d", self, observer->library);
    g_snprintf(log->filter, sizeof log->filter, "/proc/%s/fd/%d", self, observer->filter);
    executable_read(log->filter, &filter);
    log->machine = filter.machine;
    g_strlcpy(log->loader, filter.interpreter, sizeof log->loader);
    return *filter.interpreter && observer->library >= 0;
}

Observer *observer_new(Accesses *accesses, bool timed)
{
    g_autoptr(Observer) observer = g_new(Observer, 1);

    *observer = (Observer){accesses, memfd_create("ckx-observe", MFD_CLOEXEC),
                           open_helper("libckx-observe.so"), .filter = open_helper("ckx-observe")};

    /* Growing a file past the limit is fatal, even one in memory. */
    struct rlimit limit;
    void *memory =
        getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= LOG_BYTES &&
                ftruncate(observer->memory, LOG_BYTES) == 0
            ? mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, observer->memory, 0)
            : MAP_FAILED;
    observer->log = memory == MAP_FAILED ? NULL : memory;
    if (!observer->log || !describe_to_job(observer)) {
        accesses_miss(accesses, "ckx could not set up its observer");
        return NULL;
    }
    observer->log->timed = timed;
    observer->log->lookups = accesses->lookups;
    observer->supervisor = timed ? NULL : supervisor_new(observer->log);
    return g_steal_pointer(&observer);
}

void observer_free(Observer *observer)
{
    g_clear_pointer(&observer->supervisor, supervisor_end);
    if (observer->log)
        munmap(observer->log, LOG_BYTES);
    fd_close(observer->memory);
    fd_close(observer->library);
    fd_close(observer->filter);
    g_free(observer->room);
    g_free(observer->dir);
    g_free(observer);
}

void observer_begin(Observer *observer, Start *start, const char *dir)
{
    observer->room = g_new(char *, start_room(start));
    start->dir = observer->dir = g_strdup(dir);
    start_observe(start, observer->log, "ckx", observer->room);
    observer->log->began_ns = log_clock_ns();
}

bool observer_end(Observer *observer)
{
    bool hindered = observer->supervisor && supervisor_end(g_steal_pointer(&observer->supervisor));

    events_read(observer->log, observer->accesses);
    return hindered;
}
