#include "target/ssh.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/fs_tree.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/words.h"
#include "target/channel.h"
#include "target/serve.h"

#define MOST_LINES_BEFORE_GREETING 10000
#define EXIT_SSH_FAILED 255
#define EXIT_NOT_FOUND 127
#define EXIT_NOT_EXECUTABLE 126

typedef struct {
    GPid pid;
    Channel *channel;
    bool takes_secrets;
} Link;

/* ssh's exit status. */
static int reap(Link *link)
{
    int status = 0;

    while (link->pid && waitpid(link->pid, &status, 0) < 0 && errno == EINTR)
        kill(link->pid, SIGTERM);
    link->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SSH_FAILED;
}

static void link_free(void *state)
{
    Link *link = state;

    if (link->pid)
        kill(link->pid, SIGTERM);
    g_clear_pointer(&link->channel, channel_free);
    reap(link);
    g_free(link);
}

/* The far shell reads this one line; all else travels as data. */
static char *remote_command(const char *ckx)
{
    const char *in_home = text_after(ckx, "~/");
    g_autofree char *quoted = shell_quote(in_home ? in_home : ckx);
    return g_strconcat(in_home ? "~/" : "", quoted, " " SERVE_COMMAND, NULL);
}

static bool start_ssh(Link *link, const Target *target, const char *config, GError **err)
{
    g_autofree char *command = remote_command(target->ckx ? target->ckx : "ckx");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GError) failure = NULL;
    Fd in, out, remarks;

    g_strv_builder_add_many(builder, "ssh", "-T", "-o", "ServerAliveInterval=30", NULL);
    /*
     * What a configuration sets for logins or tunnels would displace the command or its input. A
     * client before 8.7 does not know all of these, and ours replaces the user's IgnoreUnknown.
     */
    WORDS_EACH (option, WORDS("IgnoreUnknown=*", "RemoteCommand=none", "SessionType=default",
                              "StdinNull=no", "ForkAfterAuthentication=no"))
        g_strv_builder_add_many(builder, "-o", option, NULL);
    if (config)
        g_strv_builder_add_many(builder, "-F", config, NULL);
    g_strv_builder_add_many(builder, "--", target->address, command, NULL);

    g_auto(GStrv) argv = g_strv_builder_end(builder);
    if (!g_spawn_async_with_pipes(NULL, argv, NULL,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                      G_SPAWN_CLOEXEC_PIPES,
                                  NULL, NULL, &link->pid, &out, &in, &remarks, &failure))
        return fail(err, "OpenSSH's client is needed: %s", failure->message);
    link->channel = channel_new(in, out, remarks, target->name);
    return true;
}

static bool explain_silence(Link *link, const Target *target, GError **err)
{
    int status = reap(link);
    g_autofree char *said = channel_held_remarks(link->channel);

    if (!interrupt_check(err))
        return false;
    if (status == EXIT_SSH_FAILED)
        return fail(err, "cannot connect: %s", *said ? said : "ssh failed");
    if (status == EXIT_NOT_FOUND || status == EXIT_NOT_EXECUTABLE)
        return fail(err,
                    "there is no ckx on that machine (%s); install it there, or give its path as "
                    "--target=%s,ckx=PATH",
                    said, shell_quoted(target->address));
    return fail(err, "the ckx there cannot take work from this one; install ckx %s there%s%s",
                PACKAGE_VERSION, *said ? ". It said: " : "", said);
}

static bool check_greeting(Link *link, const char *line, GError **err)
{
    g_autoptr(Message) greeting = message_parse(line, "its greeting", err);

    link->takes_secrets = greeting && greeting->takes_secrets;
    return greeting &&
           (greeting->ckx_protocol == TARGET_PROTOCOL ||
            fail(err,
                 "the ckx there (%.40s) speaks protocol %d, and this one (%s) protocol %d; install "
                 "the same version on both",
                 greeting->version ? greeting->version : "?", greeting->ckx_protocol,
                 PACKAGE_VERSION, TARGET_PROTOCOL));
}

/* A login's start-up files may print anything first. */
static bool await_greeting(Link *link, const Target *target, GError **err)
{
    for (int i = 0; i < MOST_LINES_BEFORE_GREETING; i++) {
        g_autofree char *line = channel_read_line(link->channel, NULL);
        if (!line && channel_is_cut(link->channel))
            return explain_silence(link, target, err);
        if (!line)
            break;
        if (text_after(line, SERVE_GREETING))
            return check_greeting(link, line, err);
    }
    return interrupt_check(err) && fail(err, "what answers there is not ckx");
}

static Message *receive(Link *link, GError **err)
{
    g_autoptr(Message) message = channel_receive(link->channel, err);

    if (!message || !message->error)
        return g_steal_pointer(&message);

    int code = message->code;
    error_set(err, code == CKX_USAGE || code == CKX_NOT_FOUND ? code : CKX_FAILED, "%.20000s",
              message->error);
    return NULL;
}

static bool await_ready(Delivery *delivery, GError **err)
{
    g_autoptr(Message) message = receive(delivery->state, err);
    return message && (message->ready || fail(err, "it sent a message that does not belong here"));
}

static bool send_bundle(Sink sink, const char *dir, GError **err)
{
    g_autoptr(GPtrArray) names = fs_list_files(dir, NULL, err);

    LIST_EACH (char, name, names) {
        g_autofree char *path = fs_join(dir, name);
        Message message = {.file = name,
                           .executable = fs_is_program(path) ? MAYBE_YES : MAYBE_NO,
                           .attachment = path};
        if (!sink_put(sink, &message, err))
            return false;
    }
    return names != NULL;
}

/* The order, the bundle and its secrets, and the runs that home has already. */
static bool send_materials(const Delivery *delivery, const cJSON *secrets, Sink sink, GError **err)
{
    const Entry *home = delivery->experiment;

    return sink_put(sink, &(Message){.order = delivery->order}, err) &&
           send_bundle(sink, delivery->dispatch->bundle_dir, err) &&
           (!json_first(secrets) || sink_put(sink, &(Message){.secrets = secrets}, err)) &&
           (!home ||
            relay_recording((Relay){.order = delivery->order, .place = home->path, .sink = sink},
                            err)) &&
           sink_put(sink, &(Message){.prepare = true}, err);
}

static bool send_shard(Delivery *delivery, GError **err)
{
    const Target *target = dispatch_target(delivery->dispatch, delivery->shard);
    g_autoptr(cJSON) secrets = dispatch_secrets(delivery->dispatch, err);
    g_autoptr(GError) failure = NULL;
    Link *link = delivery->state = g_new0(Link, 1);

    if (!secrets || !start_ssh(link, target, delivery->dispatch->ssh_config, err) ||
        !await_greeting(link, target, err))
        return false;
    channel_show_remarks(link->channel);
    if (json_first(secrets) && !link->takes_secrets)
        return fail(err, "the ckx there is too old to be given secrets; install this one there");
    delivery->order->remote = true;
    if (send_materials(delivery, secrets, channel_sink(link->channel), &failure))
        return true;
    /* If it stopped listening, its last message says why. */
    if (!channel_is_cut(link->channel) || await_ready(delivery, err))
        g_propagate_error(err, g_steal_pointer(&failure));
    return false;
}

static bool fetch(Delivery *delivery, Sink sink, GError **err)
{
    Link *link = delivery->state;
    Sink there = channel_sink(link->channel);

    if (!sink_put(there, &(Message){.go = true}, err))
        return false;
    for (bool last = false; !last;) {
        g_autoptr(Message) message = receive(link, err);
        if (!message || !sink_put(sink, message, err))
            return false;
        last = message->outcome || message->result;
    }
    /* It hangs up when it has cleared its copy away. All is safe here whether or not it does. */
    if (sink_put(there, &(Message){.done = true}, NULL))
        g_free(channel_read_line(link->channel, NULL));
    return true;
}

static bool warn_of_unsent_files(G_GNUC_UNUSED Dispatch *dispatch, const Bundle *bundle,
                                 G_GNUC_UNUSED const Store *store, G_GNUC_UNUSED GError **err)
{
    bool replays = bundle->replay_of;

    JSON_EACH (file, bundle_group(bundle, BUNDLE_NAMED)) {
        if (!*file->valuestring && !g_path_is_absolute(file->string))
            warn("%s is too large to be sent unasked; add --%s=%s%s", file->string,
                 replays ? "bind" : "include", shell_quoted(file->string), replays ? "=PATH" : "");
    }
    return true;
}

const TargetKind ssh_kind = {
    .name = "ssh",
    .forms = "ssh://[USER@]HOST[:PORT]",
    /* Narrow enough that ssh's own configuration can pass it to a shell. */
    .pattern = "^(ssh://([\\w][\\w.-]*@)?([\\w][\\w.-]*|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?)\\z",
    .prepare = warn_of_unsent_files,
    .send = send_shard,
    .start = await_ready,
    .fetch = fetch,
    .free_state = link_free,
};
