/*
 * ckx-profile: samples one run after another, and names their frames while the binaries are still
 * there. It is a program of its own, which keeps libdw out of ckx's start-up. Linux only.
 */
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "probe/cpu/profiler/perf_events.h"
#include "probe/cpu/profiler/timer.h"

static bool receive(ProfilerRequest *request)
{
    return recv(STDIN_FILENO, request, sizeof *request, 0) == sizeof *request;
}

static void answer(ProfilerReply *reply, const GError *failure)
{
    g_strlcpy(reply->error, failure ? failure->message : "", sizeof reply->error);
    send(STDIN_FILENO, reply, sizeof *reply, MSG_NOSIGNAL);
}

static void profile_run(pid_t launcher)
{
    g_autoptr(GError) failure = NULL;
    ProfilerReply reply = {0};
    ProfilerRequest end;
    PerfEvents *events = perf_events_open(launcher);
    g_auto(Fd) listener = events ? -1 : timer_listen(reply.socket, sizeof reply.socket, &failure);

    answer(&reply, failure);
    if (failure)
        return;

    Stacks *stacks = stacks_new();
    if (events)
        perf_events_sample(events, stacks, STDIN_FILENO);
    else
        timer_sample(listener, stacks, STDIN_FILENO);
    g_clear_pointer(&events, perf_events_close);
    if (receive(&end)) {
        stacks_write(stacks, listener < 0 ? "perf" : "timer", end.dir, &failure);
        answer(&(ProfilerReply){.samples = stacks->samples, .seconds = stacks->seconds}, failure);
    }
    stacks_free(stacks);
    processes_forget();
    modules_end_run();
}

int main(void)
{
    ProfilerRequest request;
    struct rlimit files;

    if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &(int){0}, &(socklen_t){sizeof(int)}) != 0) {
        fputs("ckx-profile is started by ckx, not by hand\n", stderr);
        return 2;
    }
    /* libdw would tell a server which programs were run. */
    g_unsetenv("DEBUGINFOD_URLS");
    /* Waking up must not take the CPU from the run. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    while (receive(&request))
        profile_run(request.launcher);
    modules_close();
    return 0;
}
