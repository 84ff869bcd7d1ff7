#include "base/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/interrupt.h"
#include "base/observer.h"
#include "base/paths.h"
#include "base/placeholders.h"
#include "base/shell.h"
#include "base/text.h"

#define LOG_LINES_SHOWN 20
#define CUT_SHORT_MS 100
#define QUERY_SECONDS 60
#define QUERY_BYTES ((size_t)4 << 20)

struct Launcher {
    pid_t pid;
    Fd channel;
    GByteArray *message;
    Observer *observer; /* of the job that is under way */
};

static int spawn(pid_t *pid, const char *path, Fd channel, bool interactive)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, LAUNCH_CHANNEL_FD);
    posix_spawnattr_init(&attributes);
    /* Outside our group it survives a kill of the whole group, and can still clean up. */
    posix_spawnattr_setflags(&attributes, interactive ? 0 : POSIX_SPAWN_SETPGROUP);

    int cause = posix_spawn(pid, path, &actions, &attributes, (char **)WORDS(path), environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

Launcher *launcher_new(bool interactive, GError **err)
{
    g_autofree char *path = path_of_helper("ckx-launch");
    Fd ends[2];
    pid_t pid;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set_errno(err, "cannot start %s", path);
        return NULL;
    }

    int cause = spawn(&pid, path, ends[1], interactive);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        error_set(err, CKX_FAILED, "cannot start %s: %s", path, g_strerror(cause));
        return NULL;
    }

    Launcher *launcher = g_new(Launcher, 1);
    *launcher = (Launcher){.pid = pid, .channel = ends[0], .message = g_byte_array_new()};
    return launcher;
}

void launcher_free(Launcher *launcher)
{
    kill(launcher->pid, SIGTERM);
    close(launcher->channel);
    while (waitpid(launcher->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_clear_pointer(&launcher->observer, observer_free);
    g_byte_array_unref(launcher->message);
    g_free(launcher);
}

/* `names` gains those of the placeholders that it meets. */
static uint32_t pack(GByteArray *message, const char *const *strings, bool ends_in_script,
                     cJSON *names)
{
    uint32_t count = 0;

    for (; strings[count]; count++) {
        const char *text = strings[count];
        g_autofree char *filled =
            names && strchr(text, '%')
                ? placeholders_fill(text, ends_in_script && !strings[count + 1])
                : NULL;
        placeholders_list(filled ? text : NULL, names);
        text = filled ? filled : text;
        g_byte_array_append(message, (const guint8 *)text, strlen(text) + 1);
    }
    return count;
}

static bool pack_job(GByteArray *message, const Job *job, Observer *observer, GError **err)
{
    const char *const *environment = job->environment ? job->environment : AS_WORDS(environ);
    g_autoptr(cJSON) secrets = cJSON_CreateObject();
    g_autofree char *here = job->dir ? NULL : g_get_current_dir();
    const char *dir = job->dir ? job->dir : here;
    g_autofree char *found =
        job->program
            ? NULL
            : shell_find_program(job->argv[0], g_environ_getenv((char **)environment, "PATH"), dir);
    const char *program = job->program ? job->program : found ? found : "";
    g_autofree char *whole =
        observer && *program ? fs_join(*program == '/' ? "" : dir, program) : NULL;
    Start start = {whole ? whole : program, (char **)job->argv,
                   .environment = (char **)environment};
    LaunchRequest request = {.pinned = job->cpus != NULL,
                             .counted = job->counted,
                             .sampling = job->sampling,
                             .patient = job->patient,
                             .interactive = job->interactive,
                             .serves = job->serves,
                             .timeout_ns = (int64_t)(job->timeout * 1e9)};

    if (whole)
        observer_begin(observer, &start, dir);
    g_byte_array_set_size(message, sizeof request);
    if (job->cpus)
        memcpy(request.cpus, job->cpus, sizeof request.cpus);
    pack(message,
         WORDS(start.argv == (char **)job->argv ? program : start.path, dir,
               job->out ? job->out : "", job->err ? job->err : "", job->in ? job->in : ""),
         false, NULL);
    request.argument_count = pack(message, AS_WORDS(start.argv), job->is_script, secrets);
    request.variable_count = pack(message, environment, false, secrets);
    request.variable_count += pack(message, WORDS(job->padding), false, NULL);
    /* The observer's own come last. */
    request.variable_count += pack(
        message, AS_WORDS(start.environment) + g_strv_length((char **)environment), false, secrets);
    request.size = message->len - sizeof request;
    memcpy(message->data, &request, sizeof request);
    return !json_first(secrets) || placeholders_check(secrets, err);
}

bool launcher_start(Launcher *launcher, const Job *job, GError **err)
{
    GByteArray *message = launcher->message;

    g_clear_pointer(&launcher->observer, observer_free);
    launcher->observer = job->accesses ? observer_new(job->accesses, job->timed) : NULL;
    if (!interrupt_check(err) || !pack_job(message, job, launcher->observer, err))
        return false;
    if (job->activity)
        job->activity->ancestor = launcher->pid;
    return send(launcher->channel, message->data, message->len, MSG_NOSIGNAL) ==
               (ssize_t)message->len ||
           (interrupt_check(err) && fail(err, "the launcher ended while running %s", job->argv[0]));
}

/* For an untimed job that may have gone otherwise for being observed. */
static bool run_unobserved(Launcher *launcher, const Job *job, LaunchReply *reply, GError **err)
{
    Job plain = *job;

    accesses_miss(job->accesses, "a static program had to run again unobserved");
    plain.accesses = NULL;
    return launcher_run(launcher, &plain, reply, err);
}

bool launcher_has_replied(const Launcher *launcher)
{
    return poll(&(struct pollfd){launcher->channel, POLLIN, 0}, 1, 0) > 0;
}

/* A client may wait for ever for a server that has gone. */
static void await_while_needed(const Launcher *launcher, const Launcher *needed)
{
    struct pollfd waits[] = {
        {launcher->channel, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}, {needed->channel, POLLIN, 0}};

    while (poll(waits, G_N_ELEMENTS(waits), -1) < 0 && errno == EINTR)
        continue;
    /* Again and again, since the job may not have started yet. */
    while (poll(waits, G_N_ELEMENTS(waits) - 1, CUT_SHORT_MS) == 0)
        kill(launcher->pid, LAUNCH_CUT_SHORT);
}

bool launcher_wait(Launcher *launcher, const Job *job, LaunchReply *reply, GError **err)
{
    struct pollfd waits[] = {{launcher->channel, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};

    if (job->needs)
        await_while_needed(launcher, job->needs);
    for (int ready;
         (ready = ppoll(waits, G_N_ELEMENTS(waits),
                        job->activity ? &(struct timespec){.tv_nsec = activity_pause_ns()} : NULL,
                        NULL)) <= 0;) {
        if (!ready)
            activity_look(job->activity);
        else if (errno != EINTR)
            break;
    }
    if (!interrupt_check(err))
        return false;
    if (recv(launcher->channel, reply, sizeof *reply, MSG_WAITALL) != sizeof *reply)
        return fail(err, "the launcher ended while running %s", job->argv[0]);

    g_autoptr(Observer) observer = g_steal_pointer(&launcher->observer);
    if (observer && observer_end(observer) && !reply->timed_out && !job->serves)
        return run_unobserved(launcher, job, reply, err);

    /* A full disk that kept the program from starting says nothing about the program. */
    g_autofree char *failure = reply->failed_step ? reply_failure(reply, job) : NULL;
    return !tells_of_full_disk(failure) || fail(err, "%s", failure);
}

bool launcher_run(Launcher *launcher, const Job *job, LaunchReply *reply, GError **err)
{
    return launcher_start(launcher, job, err) && launcher_wait(launcher, job, reply, err);
}

bool launcher_stop(Launcher *launcher, const Job *job, LaunchReply *reply, GError **err)
{
    shutdown(launcher->channel, SHUT_WR);
    return launcher_wait(launcher, job, reply, err);
}

pid_t launcher_pid(const Launcher *launcher)
{
    return launcher->pid;
}

int reply_return_code(const LaunchReply *reply)
{
    if (reply->failed_step)
        return 127;
    return WIFSIGNALED(reply->wait_status) ? 128 + WTERMSIG(reply->wait_status)
                                           : WEXITSTATUS(reply->wait_status);
}

char *reply_failure(const LaunchReply *reply, const Job *job)
{
    static const char *const steps[] = {
        [STEP_FOLDER] = "cannot enter the folder of",
        [STEP_INPUT] = "cannot open the input file of",
        [STEP_OUTPUT] = "cannot open the output file of",
        [STEP_PIN] = "cannot pin",
        [STEP_EXEC] = "cannot start",
    };

    if (reply->failed_step)
        return g_strdup_printf("%s %s: %s", steps[reply->failed_step], job->argv[0],
                               g_strerror(reply->failed_errno));
    if (reply->flood)
        return g_strdup_printf(
            "stopped because its output %s; send what is not needed to /dev/null",
            reply->flood == FLOOD_FILLING_DISK
                ? "was about to fill the disk"
                : "passed the limit of " G_STRINGIFY(LAUNCH_MAX_OUTPUT_GIB) " GiB");
    if (reply->timed_out)
        return g_strdup_printf("stopped at the limit of %g s", job->timeout);
    if (WIFSIGNALED(reply->wait_status))
        return g_strdup_printf("killed by signal %d (%s)", WTERMSIG(reply->wait_status),
                               g_strsignal(WTERMSIG(reply->wait_status)));
    return reply->wait_status ? g_strdup_printf("exit status %d", reply_return_code(reply)) : NULL;
}

bool launch_step(const Job *job, const char *what, GError **err)
{
    g_autoptr(Launcher) launcher = launcher_new(false, err);
    LaunchReply reply;
    Job logged = *job;

    logged.err = job->out;
    if (!launcher || !launcher_run(launcher, &logged, &reply, err))
        return false;

    g_autofree char *failure = reply_failure(&reply, job);
    if (!failure)
        return true;

    g_autofree char *log = fs_last_lines(job->out, LOG_LINES_SHOWN);
    return fail(err, "%s failed: %s%s%s", what, failure, *log ? "\n" : "", log);
}

char *launch_query(const char *const *argv, const char *const *environment)
{
    /* In memory, or a full disk would pass for software that is not there. */
    g_auto(Fd) fd = memfd_create("ckx-query", MFD_CLOEXEC);
    g_autofree char *self = g_file_read_link("/proc/self", NULL);

    if (fd < 0 || !self)
        return NULL;

    g_autofree char *path = g_strdup_printf("/proc/%s/fd/%d", self, fd);
    Job job = {.argv = argv, .environment = environment, .out = path, .timeout = QUERY_SECONDS};
    return launch_step(&job, argv[0], NULL) ? fs_read(path, QUERY_BYTES, NULL, NULL) : NULL;
}
