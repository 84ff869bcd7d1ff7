#include "base/observer.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/paths.h"
#include "base/supervisor.h"
#include "base/text.h"
#include "observe/executable.h"

#define TO_SEE_ALL "; with --warmup=1 it is seen in full"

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

/* They would take a script as they take any other file. */
static bool reads_only_data(const char *process)
{
    return g_strv_contains(WORDS("gzip", "pigz", "bzip2", "xz", "zstd", "lz4", "brotli", "tar",
                                 "zip", "7z", "grep", "rg", "ag", "wc", "sort", "cmp", "diff",
                                 "md5sum", "sha1sum", "sha256sum", "sha512sum", "b2sum", "cksum",
                                 "git", "rsync", "dd", "file", "cloc"),
                           process);
}

static bool is_interpreter(const char *process)
{
    g_autofree char *stem = g_strndup(process, strcspn(process, "0123456789"));

    return g_strv_contains(WORDS("sh", "dash", "bash", "zsh", "ksh", "fish", "python", "pypy",
                                 "perl", "ruby", "node", "nodejs", "lua", "luajit", "php", "julia",
                                 "Rscript", "tclsh", "octave"),
                           stem);
}

static void note_missing_preload(Accesses *accesses, const char *process, const char *library)
{
    g_autofree char *text =
        g_strdup_printf("%s ran without %s, which LD_PRELOAD names", process, library);

    if (!accesses->missing_preload)
        accesses->missing_preload = g_utf8_make_valid(text, -1);
}

static int kinds_of(EventKind kind, const char *process, const char *path)
{
    switch (kind) {
    case EVENT_READ:
        return ACCESS_READ | (reads_only_data(process) ? 0 : ACCESS_AS_CODE);
    case EVENT_WRITE:
        return ACCESS_WRITE;
    case EVENT_STAT: /* with all in its cache, ccache only looks at the compiler */
        return text_equal(process, "ccache") && fs_is_program(path) ? ACCESS_EXEC : ACCESS_STAT;
    case EVENT_EXEC:
        return ACCESS_EXEC;
    case EVENT_LOAD:
        return ACCESS_LOAD;
    case EVENT_OPERAND:
        return is_interpreter(process) ? ACCESS_AS_SCRIPT : 0;
    default:
        return 0;
    }
}

static void take_event(Observer *observer, EventKind kind, const char *process, const char *path)
{
    Accesses *accesses = observer->accesses;
    int kinds = *path == '/' ? kinds_of(kind, process, path) : 0;

    if (kinds)
        accesses_add(accesses, path, kinds);
    else if (kind == EVENT_NO_PRELOAD)
        note_missing_preload(accesses, process, path);
    else if (kind == EVENT_PRIVILEGED)
        accesses_miss(accesses, "%s runs with privileges, and cannot be observed",
                      fs_last_part(path));
    else if (kind == EVENT_REPEATED)
        accesses_miss(accesses, "%s was started too often to observe in a timed run" TO_SEE_ALL,
                      fs_last_part(path));
    else if (kind == EVENT_CLOSED)
        accesses_miss(accesses, "%s could not be observed%s", fs_last_part(path),
                      observer->log->timed ? " in a timed run; --warmup=1 may help" : "");
}

bool observer_end(Observer *observer)
{
    const Log *log = observer->log;
    bool hindered = observer->supervisor && supervisor_end(g_steal_pointer(&observer->supervisor));
    size_t length = MIN(log->length, LOG_ROOM);
    /* The job could write anything there, and one that was killed leaves zeros. */
    g_autoptr(GString) events = g_string_append_c(g_string_new_len(log->events, (gssize)length), 0);

    for (const char *at = events->str; at < events->str + length; at++) {
        if (!*at)
            continue;

        const char *path = at + strlen(at) + 1;
        take_event(observer, (EventKind)*at, at + 1, path);
        at = path + strlen(path);
    }
    if (log->gave_up && log->timed)
        accesses_miss(observer->accesses,
                      "it opens too many files to observe in a timed run" TO_SEE_ALL);
    if (log->gave_up || log->length > LOG_ROOM)
        accesses_miss(observer->accesses, "it opens more files than ckx can follow");
    if (log->on_their_way > 0)
        accesses_miss(observer->accesses, "a program ended before it could be observed");
    return hindered;
}
