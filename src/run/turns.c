#include "run/turns.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/text.h"
#include "machine/machine.h"

/* The file has a slot for each CPU. Whoever holds the lock on a slot writes their name in it. */
#define SLOT_BYTES 256
#define RETRY_SECONDS 0.1

static bool set_lock(Fd fd, short type, off_t start, off_t length)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(fd, F_OFD_SETLK, &lock) == 0;
}

/* All or none, so that two can never wait for each other. Returns a CPU that is taken, or -1. */
static int lock_slots(Fd fd, const guint8 *cpus)
{
    for (int cpu = 0; cpu < LAUNCH_MAX_CPUS; cpu++) {
        if (!(cpus[cpu / 8] & 1 << cpu % 8) ||
            set_lock(fd, F_WRLCK, (off_t)cpu * SLOT_BYTES, SLOT_BYTES))
            continue;

        bool taken = errno == EAGAIN || errno == EACCES;
        set_lock(fd, F_UNLCK, 0, 0);
        return taken ? cpu : -1; /* a file system that has no locks has no turns either */
    }
    return -1;
}

static void sign_slots(Fd fd, const guint8 *cpus, const char *experiment)
{
    char name[SLOT_BYTES] = "";

    g_snprintf(name, sizeof name, "%.200s (process %d)",
               experiment ? experiment : "another benchmark", (int)getpid());
    for (int cpu = 0; cpu < LAUNCH_MAX_CPUS; cpu++) {
        if (cpus[cpu / 8] & 1 << cpu % 8)
            (void)!pwrite(fd, name, sizeof name, (off_t)cpu * SLOT_BYTES);
    }
}

/* A ckx that another is timing would wait for ever. */
static bool is_ancestor(const char *holder)
{
    const char *mark = g_strrstr(holder, "(process ");
    gint64 wanted = mark ? g_ascii_strtoll(mark + strlen("(process "), NULL, 10) : -1,
           pid = getppid();

    while (pid > 1 && pid != wanted) {
        g_autofree char *path = g_strdup_printf("/proc/%d/stat", (int)pid),
                        *line = fs_read_line(path);
        const char *after_name = line ? strrchr(line, ')') : NULL;
        pid = after_name && strlen(after_name) > strlen(") S ")
                  ? g_ascii_strtoll(after_name + strlen(") S "), NULL, 10)
                  : 0;
    }
    return pid == wanted;
}

static void add_servers_cpus(const Session *session, guint8 *cpus)
{
    guint8 own[LAUNCH_MAX_CPUS / 8];
    bool serves = false;

    LIST_EACH (const Variant, variant, session->variants)
        serves = serves || variant->serve;
    if (!serves)
        return;
    machine_allowed_cpus(own, LAUNCH_MAX_CPUS);
    for (size_t i = 0; i < sizeof own; i++)
        cpus[i] |= session->plan->server_pinned ? session->plan->server_cpus[i] : own[i];
}

bool turn_take(const Session *session, const char *experiment, Fd *turn, GError **err)
{
    g_autofree char *dir = path_in_cache("turns"), *path = fs_join(dir, g_get_host_name());
    char told[SLOT_BYTES] = "";
    guint8 cpus[LAUNCH_MAX_CPUS / 8];

    /* Nobody else can be measuring with a cache that cannot be written to. */
    *turn = fs_make_dirs(dir, NULL) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (*turn < 0)
        return true;
    session_cpus(session, cpus);
    add_servers_cpus(session, cpus);
    for (int cpu; (cpu = lock_slots(*turn, cpus)) >= 0; interrupt_wait(RETRY_SECONDS)) {
        char holder[SLOT_BYTES] = "";
        if (!interrupt_check(err))
            return false;
        if (pread(*turn, holder, sizeof holder - 1, (off_t)cpu * SLOT_BYTES) > 0 &&
            !text_equal(holder, told)) {
            if (is_ancestor(holder))
                return true;

            g_autofree char *name = text_printable(holder, false);
            notice("Waiting for %s, which is measuring on CPU %d; --cpus can keep the two apart",
                   name, cpu);
            g_strlcpy(told, holder, sizeof told);
        }
    }
    sign_slots(*turn, cpus, experiment);
    return true;
}
