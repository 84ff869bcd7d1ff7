#include "target/ssh.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/interrupt.h"
#include "base/shell.h"
#include "base/text.h"
#include "target/channel.h"
#include "target/order.h"
#include "target/serve.h"

#define MOST_LINES_BEFORE_GREETING 10000
#define EXIT_SSH_FAILED 255
#define EXIT_NOT_FOUND 127
#define EXIT_NOT_EXECUTABLE 126

struct Link {
    GPid pid;
    Channel *channel;
    bool takes_secrets;
};

/* ssh's exit status. */
static int reap(Link *link)
{
    int status = 0;

    while (link->pid && waitpid(link->pid, &status, 0) < 0 && errno == EINTR)
        kill(link->pid, SIGTERM);
    link->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SSH_FAILED;
}

void link_free(Link *link)
{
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

static bool start(Link *link, const cJSON *target, const char *config, GError **err)
{
    g_autofree char *command = remote_command(json_text_or(target, "ckx", "ckx"));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GError) failure = NULL;
    Fd in, out, remarks;

    g_strv_builder_add_many(builder, "ssh", "-T", "-o", "ServerAliveInterval=30", NULL);
    /*
     * What a configuration sets for logins or tunnels would displace the command or its input. A
     * client before 8.7 does not know all of these, and ours replaces the user's IgnoreUnknown.
     */
    for (const char *const *option =
             WORDS("IgnoreUnknown=*", "RemoteCommand=none", "SessionType=default", "StdinNull=no",
                   "ForkAfterAuthentication=no");
         *option; option++)
        g_strv_builder_add_many(builder, "-o", *option, NULL);
    if (config)
        g_strv_builder_add_many(builder, "-F", config, NULL);
    g_strv_builder_add_many(builder, "--", json_text(target, "address"), command, NULL);

    g_auto(GStrv) argv = g_strv_builder_end(builder);
    if (!g_spawn_async_with_pipes(NULL, argv, NULL,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                      G_SPAWN_CLOEXEC_PIPES,
                                  NULL, NULL, &link->pid, &out, &in, &remarks, &failure))
        return fail(err, "OpenSSH's client is needed: %s", failure->message);
    link->channel = channel_new(in, out, remarks, json_text(target, "name"));
    return true;
}

static bool explain_silence(Link *link, const cJSON *target, GError **err)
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
                    said, shell_quoted(json_text(target, "address")));
    return fail(err, "the ckx there cannot take work from this one; install ckx %s there%s%s",
                PACKAGE_VERSION, *said ? ". It said: " : "", said);
}

static bool check_greeting(Link *link, const char *line, GError **err)
{
    g_autoptr(cJSON) greeting = json_parse(line, strlen(line), "its greeting", err);
    int protocol = json_int(greeting, "ckx_protocol", 0);

    link->takes_secrets = json_yes(greeting, "takes_secrets");
    return greeting &&
           (protocol == TARGET_PROTOCOL ||
            fail(err,
                 "the ckx there (%.40s) speaks protocol %d, and this one (%s) protocol %d; install "
                 "the same version on both",
                 json_text_or(greeting, "version", "?"), protocol, PACKAGE_VERSION,
                 TARGET_PROTOCOL));
}

/* A login's start-up files may print anything first. */
static bool await_greeting(Link *link, const cJSON *target, GError **err)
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

Link *link_open(const cJSON *target, const char *config, GError **err)
{
    g_autoptr(Link) link = g_new0(Link, 1);

    if (!start(link, target, config, err) || !await_greeting(link, target, err))
        return NULL;
    channel_show_remarks(link->channel);
    return g_steal_pointer(&link);
}

static cJSON *receive(Link *link, const char **file, GError **err)
{
    g_autoptr(cJSON) message = channel_receive(link->channel, file, err);
    int code = json_int(message, "code", CKX_FAILED);

    if (!json_get(message, "error"))
        return g_steal_pointer(&message);
    error_set(err, code == CKX_USAGE || code == CKX_NOT_FOUND ? code : CKX_FAILED, "%.20000s",
              json_text_or(message, "error", "it failed"));
    return NULL;
}

static bool send_bundle(Sink sink, const char *dir, GError **err)
{
    g_autoptr(GPtrArray) names = fs_list_files(dir, NULL, err);

    for (guint i = 0; names && i < names->len; i++) {
        g_autoptr(cJSON) message = cJSON_CreateObject();
        g_autofree char *path = fs_join(dir, names->pdata[i]);
        json_set_text(message, "file", names->pdata[i]);
        json_set_bool(message, "executable", fs_is_program(path));
        if (!sink.take(sink.self, message, path, err))
            return false;
    }
    return names != NULL;
}

bool link_send(Link *link, const cJSON *order, const char *bundle_dir, const cJSON *secrets,
               const char *entry_dir, GError **err)
{
    Sink sink = channel_sink(link->channel);
    g_autoptr(GError) failure = NULL;

    if (json_first(secrets) && !link->takes_secrets)
        return fail(err, "the ckx there is too old to be given secrets; install this one there");
    if (sink_put(sink, "order", order, &failure) && send_bundle(sink, bundle_dir, &failure) &&
        (!json_first(secrets) || sink_put(sink, "secrets", secrets, &failure)) &&
        (!entry_dir ||
         relay_recording((Relay){.order = order, .place = entry_dir, .sink = sink}, &failure)) &&
        sink_put(sink, "prepare", NULL, &failure))
        return true;
    /* If it stopped listening, its last message says why. */
    if (!channel_is_cut(link->channel) || link_await_ready(link, err))
        g_propagate_error(err, g_steal_pointer(&failure));
    return false;
}

bool link_await_ready(Link *link, GError **err)
{
    const char *file;
    g_autoptr(cJSON) message = receive(link, &file, err);

    return message &&
           (json_get(message, "ready") || fail(err, "it sent a message that does not belong here"));
}

bool link_run(Link *link, Sink sink, GError **err)
{
    Sink there = channel_sink(link->channel);

    if (!sink_put(there, "go", NULL, err))
        return false;
    for (bool last = false; !last;) {
        const char *file;
        g_autoptr(cJSON) message = receive(link, &file, err);
        if (!message || !sink.take(sink.self, message, file, err))
            return false;
        last = json_get(message, "outcome") || json_get(message, "result");
    }
    /* It hangs up when it has cleared its copy away. All is safe here whether or not it does. */
    if (sink_put(there, "done", NULL, NULL))
        g_free(channel_read_line(link->channel, NULL));
    return true;
}
