#include "base/supervisor.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"
#include "observe/calls.h"
#include "observe/executable.h"

/* Since Linux 6.6. */
#define SET_NOTIFICATION_FLAGS SECCOMP_IOW(4, __u64)
#define WAKE_AT_ONCE 1UL

enum { WAIT_STOP, WAIT_SOCKET, WAIT_LISTENERS };

typedef struct {
    bool restarts;   /* as Go's runtime does whatever call a signal interrupts */
    guint64 next_id; /* 0 before the first call */
} Filter;

struct Supervisor {
    Log *log;
    GArray *waits;       /* of struct pollfd */
    GHashTable *filters; /* {listener: Filter} */
    GThread *thread;
    Fd stop;
    bool hindered;
};

static void wait_on(Supervisor *supervisor, Fd fd)
{
    g_array_append_val(supervisor->waits, ((struct pollfd){fd, POLLIN, 0}));
}

/* Anyone can write to an abstract socket, so the sender's credentials are asked for. */
static void take_listener(Supervisor *supervisor, Fd socket)
{
    char program[PATH_MAX] = "";
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(Fd))];
    } control;
    struct msghdr message = {.msg_iov = &(struct iovec){program, sizeof program - 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    struct ucred sender = {.uid = (uid_t)-1};
    g_auto(Fd) listener = -1;

    if (recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0)
        return;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        if (part->cmsg_type == SCM_RIGHTS)
            memcpy(&listener, CMSG_DATA(part), sizeof listener);
        else if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&sender, CMSG_DATA(part), sizeof sender);
    }
    if (sender.uid != getuid() && sender.uid != 0)
        return;
    if (listener < 0) {
        log_add(supervisor->log, EVENT_CLOSED, "", NULL, program + 1);
        return;
    }

    Filter *filter = g_new0(Filter, 1);
    filter->restarts = *program == GO_MARK;
    g_hash_table_insert(supervisor->filters, GINT_TO_POINTER(listener), filter);
    /* The sooner a call is taken, the less likely a signal is to come first. */
    ioctl(listener, SET_NOTIFICATION_FLAGS, WAKE_AT_ONCE);
    wait_on(supervisor, fd_steal(&listener));
}

/* It may get less than `size`, where the memory ends. */
static bool read_memory(guint32 pid, guint64 address, void *to, size_t size)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/mem", pid);
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);

    return fd >= 0 && pread(fd, to, size, (off_t)address) > 0;
}

static char *absolute_path(guint32 pid, int at, const char *path)
{
    if (*path == '/')
        return g_strdup(path);

    g_autofree char *link =
        at < 0 ? g_strdup_printf("/proc/%u/cwd", pid) : g_strdup_printf("/proc/%u/fd/%d", pid, at);
    g_autofree char *dir = g_file_read_link(link, NULL);
    return dir ? fs_join(dir, path) : NULL;
}

static void note_exec(Supervisor *supervisor, const char *process, const char *path, int depth)
{
    Executable executable;

    executable_read(path, &executable);
    if (executable.kind != EXECUTABLE_NONE)
        log_add(supervisor->log, EVENT_EXEC, process, NULL, path);
    /* Only root may have a filter and keep the right to gain privileges. */
    supervisor->hindered |= executable.kind == EXECUTABLE_PRIVILEGED && geteuid() != 0;
    if (executable.kind == EXECUTABLE_SCRIPT && depth < MOST_INTERPRETERS)
        note_exec(supervisor, process, executable.interpreter, depth + 1);
}

static void note_call(Supervisor *supervisor, const struct seccomp_notif *call, CallKind kind,
                      int place)
{
    g_autofree char *comm = g_strdup_printf("/proc/%u/comm", call->pid), *name = fs_read_line(comm);
    const char *process = name ? name : "";
    char given[PATH_MAX] = "";
    guint64 flags = call->data.args[place + 1];

    if (kind == CALL_RING ||
        !read_memory(call->pid, call->data.args[place], given, sizeof given - 1) ||
        (kind == CALL_OPEN_HOW && !read_memory(call->pid, flags, &flags, sizeof flags))) {
        log_add(supervisor->log, EVENT_CLOSED, "", NULL, process);
        return;
    }

    g_autofree char *path =
        absolute_path(call->pid, place ? (int)call->data.args[0] : AT_FDCWD, given);
    if (path && kind == CALL_EXEC)
        note_exec(supervisor, process, path, 0);
    else if (path && event_of_open((int)flags))
        log_add(supervisor->log, event_of_open((int)flags), process, NULL, path);
}

static void answer(Supervisor *supervisor, Fd listener)
{
    struct seccomp_notif call = {0};

    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return;

    /* Calls are numbered, and one that is missing was interrupted as it waited. */
    Filter *filter = g_hash_table_lookup(supervisor->filters, GINT_TO_POINTER(listener));
    supervisor->hindered |= !filter->restarts && filter->next_id && call.id != filter->next_id;
    filter->next_id = call.id + 1;
    for (size_t i = 0; i < G_N_ELEMENTS(observed_calls); i++) {
        if (observed_calls[i].number == call.data.nr)
            note_call(supervisor, &call, observed_calls[i].kind, observed_calls[i].path);
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
          &(struct seccomp_notif_resp){.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

static void *supervise(void *data)
{
    Supervisor *supervisor = data;
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (;;) {
        struct pollfd *waits = &g_array_index(supervisor->waits, struct pollfd, 0);
        if (poll(waits, supervisor->waits->len, -1) < 0)
            continue;
        for (guint i = supervisor->waits->len; i-- > WAIT_LISTENERS;) {
            if (waits[i].revents & POLLIN) {
                answer(supervisor, waits[i].fd);
            } else if (waits[i].revents) {
                close(waits[i].fd);
                g_array_remove_index_fast(supervisor->waits, i);
            }
        }
        if (waits[WAIT_SOCKET].revents)
            take_listener(supervisor, waits[WAIT_SOCKET].fd);
        else if (waits[WAIT_STOP].revents)
            return NULL;
    }
}

/* Before Linux 5.5 a stopped call could not be let go on, and before 5.8 no filter told of its end.
 */
static bool kernel_is_able(void)
{
    struct utsname system;
    return uname(&system) == 0 && text_compare_natural(system.release, "5.8") >= 0;
}

Supervisor *supervisor_new(Log *log)
{
    g_autofree char *uid = uid_random(), *name = g_strconcat("ckx-", uid, NULL);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_auto(Fd) stop = eventfd(0, EFD_CLOEXEC),
               channel = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    strcpy(address.sun_path + 1, name);
    if (!kernel_is_able() || stop < 0 ||
        setsockopt(channel, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) != 0 ||
        bind(channel, (struct sockaddr *)&address,
             offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name)) != 0)
        return NULL;

    Supervisor *supervisor = g_new(Supervisor, 1);
    *supervisor =
        (Supervisor){log, g_array_new(false, false, sizeof(struct pollfd)),
                     .filters = g_hash_table_new_full(NULL, NULL, NULL, g_free), .stop = stop};
    wait_on(supervisor, fd_steal(&stop));
    wait_on(supervisor, fd_steal(&channel));
    supervisor->thread = g_thread_try_new("supervisor", supervise, supervisor, NULL);
    if (supervisor->thread)
        g_strlcpy(log->socket, name, sizeof log->socket);
    return supervisor;
}

bool supervisor_end(Supervisor *supervisor)
{
    eventfd_write(supervisor->stop, 1);
    if (supervisor->thread)
        g_thread_join(supervisor->thread);
    for (guint i = 0; i < supervisor->waits->len; i++)
        close(g_array_index(supervisor->waits, struct pollfd, i).fd);
    g_array_unref(supervisor->waits);
    g_hash_table_unref(supervisor->filters);

    bool hindered = supervisor->hindered;
    g_free(supervisor);
    return hindered;
}
