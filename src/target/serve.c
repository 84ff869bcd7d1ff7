#include "target/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_tree.h"
#include "base/interrupt.h"
#include "base/paths.h"
#include "secret/secrets.h"
#include "target/channel.h"
#include "target/mirror.h"
#include "target/worker.h"

/* A FIFO. Whoever writes to it asks the worker of a connection that went silent to give way. */
#define BELL_FILE "bell"

typedef struct {
    Channel *channel;
    Fd input, lock;
    Order *order;
    char *place, *bundle_dir;
} Server;

static void *watch(void *data)
{
    g_autofree struct pollfd *watched = data;

    while (poll(watched, 2, -1) < 0 && errno == EINTR)
        continue;
    kill(getpid(), SIGHUP);
    return NULL;
}

/* sshd leaves a command running when its client goes, and only closes its input. */
static bool watch_for_the_end(const Server *server, const char *bell, GError **err)
{
    Fd fd = mkfifo(bell, 0600) == 0 || errno == EEXIST ? open(bell, O_RDWR | O_CLOEXEC) : -1;
    struct pollfd watched[] = {{dup(server->input), POLLRDHUP, 0}, {fd, POLLIN, 0}};

    if (fd < 0 || fcntl(watched[0].fd, F_SETFD, FD_CLOEXEC) != 0)
        return fail_errno(err, "cannot open %s", bell);
    g_thread_unref(g_thread_new("watch", watch, g_memdup2(watched, sizeof watched)));
    return true;
}

static bool claim_place(Server *server, GError **err)
{
    g_autofree char *bell = fs_join(server->place, BELL_FILE);

    while (server->lock < 0 || fd_is_unlinked(server->lock)) {
        fd_close(fd_steal(&server->lock));
        if (!interrupt_check(err) || !fs_make_lasting_dirs(server->place, err))
            return false;
        server->lock = fs_try_lock(server->place);
        if (server->lock >= 0)
            continue;
        if (errno != EWOULDBLOCK && errno != ENOENT)
            return fail_errno(err, "cannot lock %s", server->place);

        g_auto(Fd) ringer = open(bell, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
        (void)!write(ringer, "", 1);
        g_usleep(G_USEC_PER_SEC / 10);
    }
    unlink(bell);
    return watch_for_the_end(server, bell, err);
}

static bool take_order(Server *server, GError **err)
{
    g_autoptr(Message) message = channel_receive(server->channel, err);

    if (!message)
        return false;

    const char *id = message->order && message->order->header ? message->order->header->id : NULL;
    if (!g_regex_match_simple("^\\w[\\w.-]{0,99}\\z", id ? id : "", G_REGEX_RAW, 0))
        return fail(err, "the order has no valid id");
    server->order = struct_copy(&order_type, message->order);

    g_autofree char *parent = path_in_cache("served");
    server->place = fs_join(parent, id);
    server->bundle_dir = fs_join(server->place, "bundle");
    return claim_place(server, err);
}

static bool take_file(const Server *server, const Message *message, GError **err)
{
    const char *name = message->file, *file = message->attachment;
    g_autofree char *path = fs_join(server->bundle_dir, name), *dir = g_path_get_dirname(path);

    if (!file || !g_regex_match_simple("^(bundle\\.json|sources/[0-9a-f]{64})\\z", name, 0, 0))
        return fail(err, "\"%s\" is not part of a bundle", name);
    if (chmod(file, message->executable == MAYBE_YES ? 0755 : 0644) != 0)
        return fail_errno(err, "cannot write %s", path);
    return fs_make_dirs(dir, err) && fs_rename(file, path, err);
}

/* Home's runs come too, in case this machine has lost its copy of them. */
static bool take_materials(const Server *server, GError **err)
{
    g_autoptr(Mirror) mirror = mirror_open(server->order, server->place, err);

    while (mirror) {
        g_autoptr(Message) message = channel_receive(server->channel, err);
        if (!message || message->prepare)
            return message != NULL;
        if (message->secrets)
            secrets_receive(message->secrets);
        else if (message->file ? !take_file(server, message, err)
                               : !mirror_take(mirror, message, err))
            break;
    }
    return false;
}

/* The message "done" if all has been sent, and else "go". */
static bool await(const Server *server, bool sent, GError **err)
{
    g_autoptr(Message) message = channel_receive(server->channel, err);
    return message && ((sent ? message->done : message->go) ||
                       fail(err, "expected the message \"%s\"", sent ? "done" : "go"));
}

static bool work(const Server *server, const Store *store, GError **err)
{
    Sink sink = channel_sink(server->channel);
    g_autoptr(Worker) worker =
        worker_new(store, server->order, server->bundle_dir, server->place, err);

    if (!worker || !sink_put(sink, &(Message){.ready = true}, err) || !await(server, false, err))
        return false;
    if (!server->order->once)
        return worker_record(worker, &sink, err);

    g_autoptr(SingleRun) result = worker_run_once(worker, err);
    return result && sink_put(sink, &(Message){.result = result}, err);
}

static bool greet(const Server *server, Fd output, GError **err)
{
    Message greeting = {
        .ckx_protocol = TARGET_PROTOCOL, .version = PACKAGE_VERSION, .takes_secrets = true};

    /* The login's start-up files may have left a line unfinished. */
    (void)!write(output, "\n", 1);
    return sink_put(channel_sink(server->channel), &greeting, err);
}

static void send_error(const Server *server, const GError *error)
{
    g_autoptr(cJSON) json =
        message_json(&(Message){.error = error ? error->message : "it failed",
                                .code = error ? (int)error_code(error) : CKX_FAILED});

    conceal_record(secrets(), json);

    g_autoptr(Message) concealed = message_read(json);
    sink_put(channel_sink(server->channel), concealed, NULL);
}

static void tidy(const Server *server, bool delivered)
{
    g_autofree char *dir =
        server->lock >= 0 ? order_recording_dir(server->order, server->place) : NULL;

    if (dir && (delivered || !fs_is_dir(dir)))
        fs_remove_tree(server->place, NULL);
    fd_close(server->lock);
    channel_free(server->channel);
    order_free(server->order);
    g_free(server->place);
    g_free(server->bundle_dir);
}

bool serve_order(const Store *store, GError **err)
{
    /* Nothing that is started from here may read or write the conversation. */
    Fd input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 10);
    Fd output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10);
    g_auto(Fd) nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    Server server = {.channel = channel_new(input, output, -1, NULL), .input = input, .lock = -1};
    g_autoptr(GError) failure = NULL;

    bool ready = (dup2(nothing, STDIN_FILENO) >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) ||
                 fail_errno(err, "cannot redirect the output");
    bool delivered = ready && greet(&server, output, &failure) && take_order(&server, &failure) &&
                     take_materials(&server, &failure) && work(&server, store, &failure) &&
                     await(&server, true, &failure);
    if (ready && !delivered)
        send_error(&server, failure);
    tidy(&server, delivered);
    return ready;
}
