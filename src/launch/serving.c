#include "launch/serving.h"

#include <dirent.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define GRACE_MS 5000
/* Once ckx is interrupted or gone, nobody waits for the server's last words. */
#define SHORT_GRACE_MS 500
#define LOOK_MS 50
#define MOST_PROCESSES 4096

static int64_t now_ms(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static int add_children(pid_t *all, int count, pid_t parent)
{
    char path[96];

    snprintf(path, sizeof path, "/proc/%d/task", (int)parent);

    DIR *threads = opendir(path);
    for (const struct dirent *thread; threads && (thread = readdir(threads));) {
        snprintf(path, sizeof path, "/proc/%d/task/%.20s/children", (int)parent, thread->d_name);

        FILE *list = *thread->d_name == '.' ? NULL : fopen(path, "re");
        for (int pid; list && count < MOST_PROCESSES && fscanf(list, "%d", &pid) == 1;)
            all[count++] = pid;
        if (list)
            fclose(list);
    }
    if (threads)
        closedir(threads);
    return count;
}

/* All of them, since a shell passes no signal on, and a daemon has left the process group. */
static void ask_all_to_end(void)
{
    static pid_t all[MOST_PROCESSES];
    int count = add_children(all, 0, getpid());

    for (int i = 0; i < count; i++)
        count = add_children(all, count, all[i]);
    for (int i = 0; i < count; i++)
        kill(all[i], SIGTERM);
}

static bool is_crash(int status)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT;
}

/* False if no process is left. Once it was asked to end, only a crash counts against it. */
static bool reap(const Serving *serving, bool asked, LaunchReply *reply)
{
    struct rusage usage;
    int status;
    pid_t ended;

    while ((ended = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        serving->add_usage(reply, &usage);
        if (reply->died)
            continue;
        reply->died = asked                       ? is_crash(status)
                      : ended == serving->program ? status != 0
                                                  : WIFSIGNALED(status);
        if (!asked || reply->died)
            reply->wait_status = status;
    }
    reply->died |= ended < 0 && !asked;
    return ended == 0;
}

/* Whether ckx has closed its side of the channel. */
static bool await_news(int children, bool from_ckx)
{
    struct pollfd waits[] = {{children, POLLIN, 0}, {LAUNCH_CHANNEL_FD, POLLIN, 0}};
    struct signalfd_siginfo unused;

    if (poll(waits, from_ckx ? 2 : 1, LOOK_MS) > 0 && waits[0].revents)
        (void)!read(children, &unused, sizeof unused);
    return waits[1].revents;
}

void serving_await(const Serving *serving, LaunchReply *reply)
{
    sigset_t child_ended;

    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, NULL);

    int children = signalfd(-1, &child_ended, SFD_CLOEXEC);
    bool asked = false;
    while (reap(serving, false, reply) && !reply->died && !asked && !*serving->stopping &&
           !*serving->flood)
        asked = await_news(children, true);

    ask_all_to_end();
    for (int64_t began = now_ms();
         reap(serving, true, reply) &&
         now_ms() - began < (asked && !*serving->stopping ? GRACE_MS : SHORT_GRACE_MS);)
        await_news(children, false);
    if (children >= 0)
        close(children);
}
