/*
 * Starts, limits and times each run. It is a separate, tiny process because a child's peak memory
 * starts at its parent's, and because it can still end a run after ckx itself has been killed.
 * Linux only.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "launch/counters.h"
#include "launch/flood.h"
#include "launch/memory.h"
#include "launch/serving.h"
#include "launch/traffic.h"

#define LINGER_NS 200000
/* A helper such as Python's resource tracker ends just after its program does. */
#define PATIENCE_NS 100000000
#define PATIENCE_STEP_NS 200000

typedef struct {
    LaunchRequest request;
    const char *program, *dir, *out, *err, *in;
    char **arguments, **variables;
} Job;

static int channel, null_input, own_input, own_output, own_errors;
/* `busy` outlasts `running`, the program's pid, for as long as it may have left strays. */
static volatile sig_atomic_t running, serving, busy, timed_out, flood, stopping;
/* Of the run. They change only while signals are blocked. */
static volatile int64_t began_ns, deadline_ns, flood_checked_ns;
static volatile MemorySampling sampling;
static volatile int watched_output, watched_errors; /* -1 unless it is a file of ours */
static sigset_t handled, inherited_mask;

static int64_t now_ns(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t microseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000 + time.tv_usec;
}

static void set_next_alarm(int64_t now)
{
    int64_t period = memory_period_ns(sampling, now - began_ns);
    int64_t longest = period < FLOOD_WATCH_NS ? period : FLOOD_WATCH_NS;
    int64_t wait_ns = deadline_ns - now < longest ? deadline_ns - now : longest;
    struct itimerval timer = {.it_value.tv_usec = (suseconds_t)((wait_ns + 999) / 1000)};

    _Static_assert(FLOOD_WATCH_NS < 999000000, "the wait has no whole seconds");
    setitimer(ITIMER_REAL, &timer, NULL);
}

static void look_at_run(int64_t now)
{
    memory_look();
    if (now - flood_checked_ns >= FLOOD_WATCH_NS) {
        flood_checked_ns = now;
        flood = flood_check(watched_output, watched_errors);
    }
    if (!flood)
        set_next_alarm(now);
}

static void on_signal(int number)
{
    int saved_errno = errno;
    int64_t now = now_ns();

    if (number != SIGALRM)
        stopping |= number != LAUNCH_CUT_SHORT;
    else if (running && now >= deadline_ns)
        timed_out = 1;
    else if (running)
        look_at_run(now);
    if (running && !serving && (stopping || timed_out || flood || number == LAUNCH_CUT_SHORT))
        kill(running, SIGKILL);
    else if (stopping && !busy)
        _exit(0);
    errno = saved_errno;
}

/* O_TRUNC goes through the file system's journal even if the file is empty already. */
static int open_empty(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    struct stat status;

    if (fd < 0 || (fstat(fd, &status) == 0 && status.st_size == 0))
        return fd;
    close(fd);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

/* As the run before left it, if that wrote nothing. */
static bool is_open_and_empty(const char *path, int fd)
{
    struct stat named, opened;

    return stat(path, &named) == 0 && S_ISREG(named.st_mode) && named.st_size == 0 &&
           fstat(fd, &opened) == 0 && named.st_ino == opened.st_ino &&
           named.st_dev == opened.st_dev && lseek(fd, 0, SEEK_SET) == 0;
}

static bool redirect(const char *path, int inherited, int target)
{
    if (*path && is_open_and_empty(path, target))
        return true;

    int fd = *path ? open_empty(path) : dup(inherited);
    bool done = fd >= 0 && dup2(fd, target) == target;

    if (fd >= 0)
        close(fd);
    return done;
}

/* The child inherits all this, so none of it is timed. */
static LaunchStep prepare(const Job *job)
{
    static int present_input = -1;
    int input = job->request.interactive ? own_input : null_input;

    if (input != present_input)
        dup2(present_input = input, STDIN_FILENO);
    if (chdir(job->dir) != 0)
        return STEP_FOLDER;
    if (*job->in) {
        input = open(job->in, O_RDONLY | O_CLOEXEC);
        if (input < 0)
            return STEP_INPUT;
        dup2(input, STDIN_FILENO);
        close(input);
        present_input = -1;
    }
    if (!redirect(job->out, own_output, STDOUT_FILENO))
        return STEP_OUTPUT;
    if (*job->err && strcmp(job->out, job->err) == 0)
        dup2(STDOUT_FILENO, STDERR_FILENO);
    else if (!redirect(job->err, own_errors, STDERR_FILENO))
        return STEP_OUTPUT;
    return STEP_NONE;
}

static bool pin(const LaunchRequest *request)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    for (int cpu = 0; cpu < LAUNCH_MAX_CPUS; cpu++) {
        if (request->cpus[cpu / 8] & 1 << cpu % 8)
            CPU_SET(cpu, &cpus);
    }
    return sched_setaffinity(0, sizeof cpus, &cpus) == 0;
}

static int exec_errno;

/* Runs on the launcher's memory until the exec, as posix_spawn's child does. */
static int become_program(void *data)
{
    const Job *job = data;

    /* Its own group keeps Ctrl-C, and the program's own `kill 0`, from mixing the two up. */
    if (!job->request.interactive)
        setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    execve(job->program, job->arguments, job->variables);
    exec_errno = errno;
    _exit(127);
}

/* Kills every child of this process, which as a subreaper has adopted all orphans. */
static int kill_children(void)
{
    char path[64];
    int count = 0;

    snprintf(path, sizeof path, "/proc/self/task/%d/children", (int)getpid());
    FILE *list = fopen(path, "re");
    for (int pid; list && fscanf(list, "%d", &pid) == 1;)
        count += kill(pid, SIGKILL) == 0;
    if (list)
        fclose(list);
    return count;
}

static void add_usage(LaunchReply *reply, const struct rusage *usage)
{
    reply->user_us += microseconds(usage->ru_utime);
    reply->system_us += microseconds(usage->ru_stime);
    reply->page_faults += usage->ru_minflt + usage->ru_majflt;
    reply->context_switches += usage->ru_nvcsw + usage->ru_nivcsw;
    if (usage->ru_maxrss > reply->peak_rss_kib)
        reply->peak_rss_kib = usage->ru_maxrss;
}

/* What ends by itself in that time was part of the run. */
static void await_strays(int64_t start, LaunchReply *reply)
{
    struct rusage usage;
    bool waited = false;

    for (pid_t ended; (ended = wait4(-1, NULL, WNOHANG, &usage)) >= 0;) {
        if (ended > 0) {
            add_usage(reply, &usage);
            continue;
        }
        if (stopping || now_ns() - start > reply->wall_ns + PATIENCE_NS)
            return;
        waited = true;
        reply->tree = 1;
        nanosleep(&(struct timespec){.tv_nsec = PATIENCE_STEP_NS}, NULL);
    }
    if (waited)
        reply->wall_ns = now_ns() - start;
}

static void end_strays(pid_t group, LaunchReply *reply)
{
    struct rusage usage;

    for (pid_t ended; (ended = wait4(-1, NULL, WNOHANG, &usage)) >= 0;) {
        if (ended == 0) {
            bool group_alive = group && kill(-group, SIGKILL) == 0;
            if (!kill_children() && !group_alive)
                return; /* what is left is not ours to end */
            if (wait4(-1, NULL, 0, &usage) < 0)
                return;
            reply->strays++;
        }
        add_usage(reply, &usage);
    }
}

/* Leaves it unreaped, so that the handler can never kill a process that reused the number. */
static void await_end(pid_t child, bool interactive)
{
    for (siginfo_t event;;) {
        if (waitid(P_PID, child, &event, WEXITED | WSTOPPED | WNOWAIT) != 0) {
            if (errno == EINTR)
                continue;
            return;
        }
        if (event.si_code != CLD_STOPPED)
            return;
        /* Its group never gets the terminal, so it would wait for ever. */
        if (!interactive && (event.si_status == SIGTTIN || event.si_status == SIGTTOU)) {
            dprintf(STDERR_FILENO, "\nckx: ended because it tried to use the terminal\n");
            kill(child, SIGKILL);
        }
        waitid(P_PID, child, &event, WSTOPPED | WNOHANG);
    }
}

/* A daemon's first process ended long ago, and its number may be another group's by now. */
static void attend_server(pid_t child, LaunchReply *reply)
{
    serving_await(&(Serving){child, &stopping, &flood, add_usage}, reply);
    running = 0;

    int64_t largest_kib = reply->peak_rss_kib;
    memory_end(reply);
    if (largest_kib > reply->peak_rss_kib)
        reply->peak_rss_kib = largest_kib;
    end_strays(0, reply);
    reply->flood = flood;
}

static void run(Job *job, LaunchReply *reply)
{
    static _Alignas(16) char stack[65536];
    struct rusage usage;

    sigprocmask(SIG_BLOCK, &handled, NULL);
    busy = 1;
    serving = job->request.serves != 0;
    timed_out = flood = exec_errno = 0;
    watched_output = *job->out ? STDOUT_FILENO : -1;
    watched_errors = *job->err && strcmp(job->out, job->err) != 0 ? STDERR_FILENO : -1;

    int64_t armed = began_ns = flood_checked_ns = now_ns();
    sampling = job->request.sampling;
    deadline_ns = job->request.timeout_ns ? armed + job->request.timeout_ns : INT64_MAX;
    set_next_alarm(armed);

    int64_t start = reply->began_ns = now_ns();
    pid_t child =
        clone(become_program, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, job);
    if (child < 0)
        exec_errno = errno;
    else
        memory_begin(running = child, sampling);
    sigprocmask(SIG_UNBLOCK, &handled, NULL);
    if (running && serving) {
        attend_server(child, reply);
    } else if (running) {
        await_end(child, job->request.interactive);
        reply->wall_ns = now_ns() - start;
        running = 0; /* from here the alarm does nothing, so it is left set */
        memory_end(reply);
        wait4(child, &reply->wait_status, 0, &usage);
        reply->timed_out = timed_out && WIFSIGNALED(reply->wait_status);
        add_usage(reply, &usage);
        if (job->request.patient && !timed_out && !flood)
            await_strays(start, reply);
        end_strays(child, reply);
        /* A run that ended between two looks is judged alike. */
        reply->flood = flood ? flood : (int)flood_check(watched_output, watched_errors);
    }
    if (reply->flood) {
        flood_discard(watched_output);
        flood_discard(watched_errors);
    }
    busy = 0;
    if (exec_errno) {
        reply->failed_step = STEP_EXEC;
        reply->failed_errno = exec_errno;
    }
}

static void serve(Job *job, LaunchReply *reply)
{
    cpu_set_t unpinned;
    bool pinned = job->request.pinned && sched_getaffinity(0, sizeof unpinned, &unpinned) == 0;

    for (int i = 0; i < COUNTERS; i++)
        reply->counters[i] = -1;
    if (job->request.sampling)
        memory_prepare();
    reply->failed_step = prepare(job);
    if (!reply->failed_step && job->request.pinned && !pin(&job->request))
        reply->failed_step = STEP_PIN;
    if (reply->failed_step) {
        reply->failed_errno = errno;
        return;
    }
    if (job->request.counted)
        counters_start();
    traffic_start();
    run(job, reply);
    traffic_read(reply);
    if (job->request.counted)
        counters_read(reply->counters);
    if (pinned)
        sched_setaffinity(0, sizeof unpinned, &unpinned);
}

static char *take(char **strings)
{
    char *string = *strings;

    *strings += strlen(string) + 1;
    return string;
}

static void unpack(Job *job, char *strings, char **vectors)
{
    job->program = take(&strings);
    job->dir = take(&strings);
    job->out = take(&strings);
    job->err = take(&strings);
    job->in = take(&strings);
    job->arguments = vectors;
    job->variables = vectors + job->request.argument_count + 1;
    for (uint32_t i = 0; i < job->request.argument_count; i++)
        job->arguments[i] = take(&strings);
    for (uint32_t i = 0; i < job->request.variable_count; i++)
        job->variables[i] = take(&strings);
}

/* Between short runs the next job comes sooner than a sleeping CPU wakes. No run is under way. */
static void linger(void)
{
    struct pollfd next_job = {channel, POLLIN, 0};

    for (int64_t end = now_ns() + LINGER_NS; poll(&next_job, 1, 0) == 0 && now_ns() < end;)
        sched_yield();
}

/* One job comes at a time, so one call usually takes it whole. NULL once ckx has gone. */
static char *receive(LaunchRequest *request)
{
    static char *message;
    static size_t room;
    size_t length = 0, wanted = sizeof *request;

    while (length < wanted) {
        if (room < wanted && !(message = realloc(message, room = wanted)))
            return NULL;

        ssize_t got = recv(channel, message + length, room - length, 0);
        if (got <= 0)
            return NULL;
        length += (size_t)got;
        if (length >= sizeof *request) {
            memcpy(request, message, sizeof *request);
            wanted = sizeof *request + request->size;
        }
    }
    return message + sizeof *request;
}

static bool serve_next(void)
{
    Job job;
    LaunchReply reply = {0};
    char *strings = receive(&job.request);

    if (!strings)
        return false;

    char **vectors =
        calloc((size_t)job.request.argument_count + job.request.variable_count + 2, sizeof(char *));
    if (!vectors)
        return false;
    unpack(&job, strings, vectors);
    serve(&job, &reply);
    free(vectors);
    return !stopping && send(channel, &reply, sizeof reply, MSG_NOSIGNAL) == sizeof reply;
}

int main(void)
{
    static const int numbers[] = {SIGALRM, SIGTERM, SIGINT, SIGHUP, SIGQUIT, LAUNCH_CUT_SHORT};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, before;

    channel = LAUNCH_CHANNEL_FD;
    if (fcntl(channel, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("ckx-launch is started by ckx, not by hand\n", stderr);
        return 2;
    }
    own_input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    own_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    own_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    null_input = open("/dev/null", O_RDONLY | O_CLOEXEC);

    sigprocmask(SIG_SETMASK, NULL, &inherited_mask);
    sigemptyset(&handled);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        sigaction(numbers[i], NULL, &before);
        if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN)
            continue;
        sigaddset(&handled, numbers[i]);
        sigaction(numbers[i], &action, NULL);
    }
    /* Services and CI runners ignore it, and `yes | head` would then fail under them alone. */
    signal(SIGPIPE, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    while (serve_next())
        linger();
    return 0;
}
