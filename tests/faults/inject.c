/*
 * inject FAULT CALL N LOG PROGRAMS FOLDER:FOLDER... COMMAND...
 *
 * Runs the command, and logs each system call by which a program in the folder PROGRAMS changes or
 * syncs something under one of the FOLDERs. At the Nth that is named CALL, in any process:
 *
 *   kill   the caller and the command are killed before the call is made
 *   tear   the same, after half of a write has been made
 *   once   the call fails with ENOSPC
 *   full   it and every later call that needs space fail; a write is first cut short
 *
 * It listens to seccomp rather than tracing, so that one count covers ckx and its helpers, and
 * LeakSanitizer still works.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define NONE (-1)
#define EXIT_UNSUPPORTED 125
#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif

/* Which arguments name a file: a descriptor, a path, or a path under a descriptor. */
typedef struct {
    int fd, path;
} Operand;

typedef struct {
    long number;
    const char *name;
    Operand first, second;
} Call;

static const Call calls[] = {
    {SYS_openat, "create", {0, 1}, {NONE, NONE}},
    {SYS_write, "write", {0, NONE}, {NONE, NONE}},
    {SYS_writev, "write", {0, NONE}, {NONE, NONE}},
    {SYS_pwrite64, "write", {0, NONE}, {NONE, NONE}},
    {SYS_fallocate, "write", {0, NONE}, {NONE, NONE}},
    {SYS_copy_file_range, "write", {2, NONE}, {NONE, NONE}},
    {SYS_ftruncate, "truncate", {0, NONE}, {NONE, NONE}},
    {SYS_close, "close", {0, NONE}, {NONE, NONE}},
    {SYS_fsync, "sync", {0, NONE}, {NONE, NONE}},
    {SYS_fdatasync, "datasync", {0, NONE}, {NONE, NONE}},
    {SYS_syncfs, "syncfs", {0, NONE}, {NONE, NONE}},
    {SYS_mkdirat, "mkdir", {0, 1}, {NONE, NONE}},
    {SYS_unlinkat, "remove", {0, 1}, {NONE, NONE}},
    {SYS_renameat, "rename", {0, 1}, {2, 3}},
    {SYS_renameat2, "rename", {0, 1}, {2, 3}},
    {SYS_linkat, "link", {0, 1}, {2, 3}},
    {SYS_symlinkat, "symlink", {1, 2}, {NONE, NONE}},
#ifdef SYS_mkdir
    {SYS_open, "create", {NONE, 0}, {NONE, NONE}},
    {SYS_mkdir, "mkdir", {NONE, 0}, {NONE, NONE}},
    {SYS_unlink, "remove", {NONE, 0}, {NONE, NONE}},
    {SYS_rmdir, "remove", {NONE, 0}, {NONE, NONE}},
    {SYS_rename, "rename", {NONE, 0}, {NONE, 1}},
    {SYS_link, "link", {NONE, 0}, {NONE, 1}},
    {SYS_symlink, "symlink", {NONE, 1}, {NONE, NONE}},
#endif
};
#define CALLS (sizeof calls / sizeof *calls)

static struct {
    const char *fault, *call, *programs, *folders;
    long target, count;
    bool struck;
    FILE *log;
    pid_t command;
} job;

static bool is(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static int listen_to_calls(void)
{
    enum { FIRST = 4, ALLOW = FIRST + CALLS, NOTIFY, LENGTH };
    /* Most opens only read, and are not worth waking the listener for. */
    struct sock_filter code[LENGTH] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_CREAT | O_TRUNC, NOTIFY - FIRST, ALLOW - FIRST),
        [ALLOW] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        [NOTIFY] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)};
    struct sock_fprog filter = {LENGTH, code};

    for (size_t i = 0; i < CALLS; i++)
        code[FIRST + i] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, CALLS - i, 0);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);

    /* Since Linux 5.19, a handled signal can be kept from undoing a call that has been logged. */
    long listener =
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, &filter);
    if (listener < 0)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                           &filter);
    return (int)listener;
}

/* Sends the descriptor, or receives one if it is NONE. */
static int pass_fd(int channel, int fd)
{
    _Alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof fd)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = room,
                             .msg_controllen = sizeof room};
    struct cmsghdr *header = (struct cmsghdr *)room;

    if (fd == NONE) {
        if (recvmsg(channel, &message, 0) == 1)
            memcpy(&fd, CMSG_DATA(header), sizeof fd);
        return fd;
    }
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    return sendmsg(channel, &message, 0) == 1 ? fd : NONE;
}

static void read_link(char *target, pid_t pid, const char *name, int fd)
{
    char link[64];

    snprintf(link, sizeof link, fd < 0 ? "/proc/%d/%s" : "/proc/%d/%s/%d", pid, name, fd);

    ssize_t length = readlink(link, target, PATH_MAX - 1);
    target[length < 0 ? 0 : length] = '\0';
}

static ssize_t read_memory(pid_t pid, unsigned long long address, void *into, size_t length)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/mem", pid);

    int fd = open(path, O_RDONLY);
    ssize_t got = fd < 0 ? -1 : pread(fd, into, length, (off_t)address);
    if (fd >= 0)
        close(fd);
    return got;
}

/* `path` has room for twice PATH_MAX. */
static void resolve(const struct seccomp_notif *request, Operand operand, char *path)
{
    char name[PATH_MAX] = "";
    int fd = operand.fd == NONE ? AT_FDCWD : (int)request->data.args[operand.fd];

    *path = '\0';
    if (operand.path != NONE)
        read_memory((pid_t)request->pid, request->data.args[operand.path], name, sizeof name - 1);
    if (*name != '/' && (operand.fd != NONE || operand.path != NONE))
        read_link(path, (pid_t)request->pid, fd == AT_FDCWD ? "cwd" : "fd", fd);
    snprintf(path + strlen(path), PATH_MAX + 1, "%s%s", *path && *name ? "/" : "", name);
}

static bool is_watched(const char *path)
{
    for (const char *folder = job.folders; *folder;) {
        size_t length = strcspn(folder, ":");
        if (strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/'))
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}

static bool is_ours(pid_t pid)
{
    char program[PATH_MAX], *slash;

    read_link(program, pid, "exe", NONE);
    if ((slash = strrchr(program, '/')))
        *slash = '\0';
    return is(program, job.programs);
}

static bool is_open_for_writing(pid_t pid, int fd)
{
    char link[64];
    struct stat status;

    snprintf(link, sizeof link, "/proc/%d/fd/%d", pid, fd);
    return lstat(link, &status) == 0 && status.st_mode & S_IWUSR;
}

static bool stat_parent(char *path, struct stat *status)
{
    char *slash = strrchr(path, '/');

    if (!slash)
        return false;
    *slash = '\0';

    bool found = stat(path, status) == 0;
    *slash = '/';
    return found;
}

/* Calls that only read, or that are bound to fail, are no place for a fault. */
static bool takes_effect(const struct seccomp_notif *request, const Call *call, char *first,
                         char *second)
{
    struct stat status, parent;
    bool exists = lstat(first, &status) == 0;

    if (is(call->name, "create")) {
        unsigned long long flags = request->data.args[call->first.path + 1];
        return exists ? flags & O_TRUNC && !(flags & O_EXCL)
                      : flags & O_CREAT && stat_parent(first, &parent);
    }
    if (is(call->name, "mkdir") || is(call->name, "symlink"))
        return !exists && stat_parent(first, &parent);
    if (is(call->name, "close"))
        return is_open_for_writing((pid_t)request->pid, (int)request->data.args[0]);
    if (*second)
        return exists && stat_parent(second, &parent) && parent.st_dev == status.st_dev;
    return exists || !is(call->name, "remove");
}

/* Makes the first half of a plain write on the caller's behalf; returns its length, or 0. */
static long write_half(const struct seccomp_notif *request)
{
    size_t half = request->data.nr == SYS_write ? request->data.args[2] / 2 : 0;
    int process = half ? (int)syscall(SYS_pidfd_open, request->pid, 0) : NONE;
    int fd = process < 0 ? NONE : (int)syscall(SYS_pidfd_getfd, process, request->data.args[0], 0);
    char *bytes = malloc(half + 1);
    long written = 0;

    if (fd >= 0 && read_memory((pid_t)request->pid, request->data.args[1], bytes, half) > 0)
        written = write(fd, bytes, half);
    free(bytes);
    if (fd >= 0)
        close(fd);
    if (process >= 0)
        close(process);
    return written < 0 ? 0 : written;
}

/* Returns what became of the call. */
static const char *decide(const struct seccomp_notif *request, const Call *call,
                          struct seccomp_notif_resp *answer)
{
    bool now = is(call->name, job.call) && ++job.count == job.target, later = job.struck;
    bool frees = is(call->name, "remove") || is(call->name, "truncate");

    job.struck |= now;
    if (now && (is(job.fault, "kill") || is(job.fault, "tear"))) {
        if (is(job.fault, "tear"))
            write_half(request);
        kill((pid_t)request->pid, SIGKILL);
        kill(job.command, SIGKILL);
        *answer = (struct seccomp_notif_resp){.id = request->id, .error = -EIO};
        return "killed";
    }
    if (frees || !(now || (later && is(job.fault, "full"))))
        return "made";

    long written = now && is(job.fault, "full") ? write_half(request) : 0;
    *answer = (struct seccomp_notif_resp){
        .id = request->id, .val = written, .error = written ? 0 : -ENOSPC};
    return "failed";
}

static bool is_running(pid_t pid)
{
    char path[64], state = 0;

    snprintf(path, sizeof path, "/proc/%d/stat", pid);

    FILE *file = fopen(path, "re");
    bool running = file && fscanf(file, "%*d (%*[^)]) %c", &state) == 1 && state == 'R';
    if (file)
        fclose(file);
    return running;
}

static void serve(int listener);

/*
 * A host's ckx works beside the command, so its calls wait until the command has nothing to do. The
 * two then always take the same turns, and no kill overtakes a call that was logged as made.
 */
static void let_command_go_first(int listener)
{
    for (;;) {
        /* Asked first: if it sleeps in a call of ours, that call is waiting by then. */
        bool running = is_running(job.command);
        struct pollfd waiting = {listener, POLLIN, 0};
        struct timespec pause = {.tv_nsec = running ? 100000 : 0};
        if (ppoll(&waiting, 1, &pause, NULL) > 0 && waiting.revents & POLLIN)
            serve(listener);
        else if (!running)
            return;
    }
}

static void serve(int listener)
{
    struct seccomp_notif request = {0};
    char first[2 * PATH_MAX], second[2 * PATH_MAX];
    const Call *call = calls;

    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
        return;
    while (call->number != request.data.nr)
        call++;

    struct seccomp_notif_resp answer = {.id = request.id,
                                        .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    if (is_ours((pid_t)request.pid)) {
        resolve(&request, call->first, first);
        resolve(&request, call->second, second);
        if (is_watched(first) && (pid_t)request.pid != job.command)
            let_command_go_first(listener);
        if (is_watched(first) && takes_effect(&request, call, first, second) &&
            ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &request.id) == 0)
            fprintf(job.log, "%s\t%s\t%s\t%s\n", decide(&request, call, &answer), call->name, first,
                    second);
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

/* Orphans come here, so when there is no child left, nothing of the command is. */
static int supervise(int listener)
{
    int result = EXIT_FAILURE, status;

    for (;;) {
        struct pollfd waiting = {listener, POLLIN, 0};
        if (poll(&waiting, 1, 2) > 0 && waiting.revents & POLLIN) {
            serve(listener);
            continue;
        }

        pid_t ended = waitpid(-1, &status, waiting.revents & POLLHUP ? 0 : WNOHANG);
        if (ended < 0)
            return result;
        if (ended == job.command)
            result = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
}

int main(int argc, char **argv)
{
    int channel[2];

    if (argc < 8 || !(job.log = fopen(argv[4], "we")) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0) {
        fputs("usage: inject FAULT CALL N LOG PROGRAMS FOLDER:FOLDER... COMMAND...\n", stderr);
        return 2;
    }
    job.fault = argv[1];
    job.call = argv[2];
    job.target = strtol(argv[3], NULL, 10);
    job.programs = argv[5];
    job.folders = argv[6];
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    job.command = fork();
    if (job.command == 0) {
        int listener = listen_to_calls();
        if (listener >= 0 && pass_fd(channel[1], listener) >= 0)
            execvp(argv[7], argv + 7);
        perror("inject");
        _exit(EXIT_UNSUPPORTED);
    }
    close(channel[1]);

    int listener = pass_fd(channel[0], NONE);
    int result = listener < 0 ? EXIT_UNSUPPORTED : supervise(listener);
    return fclose(job.log) == 0 ? result : EXIT_FAILURE;
}
