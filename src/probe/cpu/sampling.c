#include "probe/cpu/sampling.h"

#include <errno.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/paths.h"
#include "base/text.h"
#include "probe/cpu/protocol.h"
#include "probe/preload.h"
#include "record/profile.h"

static pid_t profiler;
static Fd channel = -1;

static bool start_profiler(GError **err)
{
    g_autofree char *path = path_of_helper("ckx-profile");
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    Fd ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(err, "cannot start %s", path);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    /* Ctrl-C is for ckx. The profiler ends when its channel closes. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    int cause = posix_spawn(&profiler, path, &actions, &attributes, (char **)WORDS(path), environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(ends[1]);
    if (cause)
        close(ends[0]);
    else
        channel = ends[0];
    return !cause || fail(err, "cannot start %s: %s", path, g_strerror(cause));
}

void sampling_finish(void)
{
    if (channel < 0)
        return;
    close(fd_steal(&channel));
    while (waitpid(profiler, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static bool ask(pid_t launcher, const char *dir, ProfilerReply *reply, GError **err)
{
    ProfilerRequest request = {.launcher = launcher};
    ssize_t got = -1;

    g_strlcpy(request.dir, dir, sizeof request.dir);
    if (send(channel, &request, sizeof request, MSG_NOSIGNAL) == sizeof request) {
        while ((got = recv(channel, reply, sizeof *reply, 0)) < 0 && errno == EINTR)
            continue;
    }
    if (got == sizeof *reply)
        return !*reply->error || fail(err, "%s", reply->error);
    sampling_finish();
    return fail(err, "ckx-profile ended while it was sampling");
}

bool sampling_begin_run(ProbedRun *run, GError **err)
{
    ProfilerReply reply;

    if ((channel < 0 && !start_profiler(err)) || !ask(run->launcher, run->dir, &reply, err))
        return false;
    if (!*reply.socket)
        return true;
    run->environment = g_environ_setenv(run->environment, TIMER_VARIABLE, reply.socket, true);
    preload_helper(run, TIMER_LIBRARY);
    /* Otherwise a program with AddressSanitizer refuses to start after any other library. */
    add_to_variable(run, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

bool sampling_end_run(const char *dir, cJSON *metrics, GError **err)
{
    ProfilerReply reply;

    if (!ask(0, dir, &reply, err))
        return false;
    json_set_number(metrics, SAMPLE_COUNT, reply.samples);
    json_set_number(metrics, SAMPLED_TIME, reply.seconds);
    return true;
}
