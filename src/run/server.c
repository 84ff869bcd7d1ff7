#include "run/server.h"

#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/interrupt.h"
#include "base/ports.h"
#include "base/shell.h"
#include "base/words.h"
#include "run/progress.h"

#define DEFAULT_READY_SECONDS 60
/* As for --prepare. */
#define READY_TIMEOUT_FACTOR 10
#define LOG_LINES_KEPT 20
#define REASON_LINES 4
/* The pause between looks is this share of the time so far, which bounds the error of start-up. */
#define PAUSE_SHARE 0.01
#define SHORTEST_PAUSE 0.001
#define LONGEST_PAUSE 0.1
#define PORT_IN_COMMAND "(?::|-p ?|port[= ]|(?:localhost|127\\.0\\.0\\.1)[ /])([0-9]{2,5})\\b"

struct Server {
    const Workload *workload;
    Launcher *launcher; /* NULL if it was never started */
    GStrv argv;
    char *log;
    Job job;
    int port;      /* that {port} stands for, or 0 */
    GArray *ports; /* that one, and those that --ready names */
    gint64 ready_at;
    char *failure; /* that ckx found, as opposed to the server's own end */
};

static int port_in(const char *text)
{
    guint64 port = 0;
    return g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT16, &port, NULL) ? (int)port : 0;
}

bool server_check(const Workload *workload, GError **err)
{
    const Variant *variant = workload->variant;
    bool names_port = false;

    if (text_is_empty(variant->serve))
        return true;
    JSON_EACH (setting, variant->settings)
        names_port |= !g_strv_contains(WORDS("cmd", "args"), setting->string) &&
                      strstr(setting->valuestring, PORT_MARK);
    return names_port || !text_is_empty(variant->ready) ||
           fail_usage(err, "ckx cannot tell when the server is ready: have it listen on " PORT_MARK
                           ", or give --ready=COMMAND");
}

static void list_ports(Server *server, const char *ready)
{
    g_autofree char *own = workload_fill(server->workload, PORT_MARK);
    g_autoptr(GRegex) pattern = g_regex_new(PORT_IN_COMMAND, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if ((server->port = port_in(own)))
        g_array_append_val(server->ports, server->port);
    for (g_regex_match(pattern, ready ? ready : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        int port = port_in(digits);
        if (port && port != server->port)
            g_array_append_val(server->ports, port);
    }
}

/* Otherwise the client would measure a stranger. */
static void check_ports(Server *server)
{
    for (guint i = 0; i < server->ports->len && !server->failure; i++) {
        int port = g_array_index(server->ports, int, i);
        if (port_is_held_outside(port, server->launcher ? launcher_pid(server->launcher) : 0))
            server->failure =
                g_strdup_printf("port %d is held by a process that --serve did not start", port);
    }
}

static bool launch(Server *server, int seed, GError **err)
{
    const Workload *workload = server->workload;
    const Plan *plan = workload->plan;
    g_autofree char *command = workload_fill_command(workload, workload->variant->serve, seed);

    server->argv = shell_command_argv(command, "sh");
    server->job = (Job){.argv = AS_WORDS(server->argv),
                        .is_script = shell_is_needed(command),
                        .environment = AS_WORDS(workload->run_environment),
                        .dir = workload->cwd,
                        .out = server->log,
                        .err = server->log,
                        .cpus = plan->server_pinned ? plan->server_cpus : NULL,
                        .sampling = plan_names_metric(plan, "server.peak_rss") ? SAMPLE_CLOSELY
                                                                               : SAMPLE_LIGHTLY,
                        .accesses = workload->observed ? accesses_new() : NULL,
                        .timed = workload->observed != OBSERVED_CLOSELY,
                        .serves = true};
    return (server->launcher = launcher_new(false, err)) &&
           launcher_start(server->launcher, &server->job, err);
}

/* Sets *why_not, unless the command succeeds. */
static bool ask(const Server *server, const char *command, double seconds, Launcher *helper,
                char **why_not, GError **err)
{
    g_auto(GStrv) argv = shell_command_argv(command, "sh");
    g_autofree char *log = fs_join(server->workload->dir, "step.log");
    Job job = {.argv = AS_WORDS(argv),
               .is_script = shell_is_needed(command),
               .environment = server->job.environment,
               .dir = server->job.dir,
               .out = log,
               .err = log,
               .timeout = seconds,
               .needs = server->launcher};
    LaunchReply reply;

    if (!launcher_run(helper, &job, &reply, err))
        return false;

    g_autofree char *failure = reply_failure(&reply, &job), *said = fs_last_lines(log, 1);
    if (failure)
        *why_not = g_strconcat("--ready: ", failure, *said ? ": " : "", said, NULL);
    return true;
}

static double ready_limit(const Plan *plan)
{
    return plan->ready_timeout ? plan->ready_timeout
           : plan->timeout     ? READY_TIMEOUT_FACTOR * plan->timeout
                               : DEFAULT_READY_SECONDS;
}

static bool await_ready(Server *server, const char *ready, Launcher *helper, GError **err)
{
    double began = monotonic_seconds(), limit = ready_limit(server->workload->plan);

    while (!launcher_has_replied(server->launcher)) {
        g_autofree char *why_not = NULL;
        double left = fmax(limit - (monotonic_seconds() - began), LONGEST_PAUSE);
        if (ready && !ask(server, ready, left, helper, &why_not, err))
            return false;
        if (!ready && !port_accepts(server->port))
            why_not = g_strdup_printf("port %d accepts no connection", server->port);
        if (!why_not) {
            server->ready_at = g_get_monotonic_time();
            check_ports(server);
            return true;
        }

        double waited = monotonic_seconds() - began;
        if (waited >= limit) {
            server->failure = g_strdup_printf(
                "the server was not ready within the --ready_timeout of %g s (%s)", limit, why_not);
            return true;
        }
        interrupt_wait(CLAMP(waited * PAUSE_SHARE, SHORTEST_PAUSE, LONGEST_PAUSE));
        if (!interrupt_check(err))
            return false;
    }
    return true;
}

Server *server_start(const Workload *workload, int seed, Launcher *helper, GError **err)
{
    g_autoptr(Server) server = g_new(Server, 1);
    g_autofree char *ready = text_is_empty(workload->variant->ready)
                                 ? NULL
                                 : workload_fill_command(workload, workload->variant->ready, seed);

    *server = (Server){workload, .log = fs_join(workload->dir, SERVER_LOG),
                       .ports = g_array_new(false, false, sizeof(int))};
    list_ports(server, ready);
    if (!ready && !server->port)
        server->failure = g_strdup(PORT_MARK " is not the number of a port; give --ready=COMMAND");
    check_ports(server);
    return server->failure || (launch(server, seed, err) && await_ready(server, ready, helper, err))
               ? g_steal_pointer(&server)
               : NULL;
}

void server_free(Server *server)
{
    g_clear_pointer(&server->launcher, launcher_free);
    accesses_free(server->job.accesses);
    g_array_unref(server->ports);
    g_strfreev(server->argv);
    g_free(server->log);
    g_free(server->failure);
    g_free(server);
}

bool server_is_ready(const Server *server)
{
    return server->ready_at && !server->failure;
}

const Launcher *server_launcher(const Server *server)
{
    return server->launcher;
}

static char *failure_of(const Server *server, const LaunchReply *reply)
{
    if (server->failure || !(reply->died || reply->failed_step || reply->flood))
        return g_strdup(server->failure);

    g_autofree char *how = reply_failure(reply, &server->job);
    return g_strdup_printf("the server %s (%s)",
                           server->ready_at ? "died" : "ended before it was ready",
                           how ? how : "exit status 0");
}

/* It outranks the client's own failure, which it has most likely caused. */
static void fail_run(const Server *server, const char *failure, Run *run)
{
    g_autofree char *said =
        server->launcher ? fs_last_lines(server->log, LOG_LINES_KEPT) : g_strdup("");
    g_autofree char *brief = *said ? fs_last_lines(server->log, REASON_LINES) : g_strdup("");

    run->status = ROW_FAILED;
    run->strays = 0; /* a client that ckx cut short had no chance to wait for its children */
    g_free(run->reason);
    run->reason = g_strconcat(failure,
                              !*brief               ? ""
                              : strchr(brief, '\n') ? "\n"
                                                    : ": ",
                              brief, NULL);
    g_free(run->output);
    run->output = *said ? g_steal_pointer(&said) : NULL;
}

bool server_stop(Server *server, Run *run, GError **err)
{
    Accesses *own = server->job.accesses, *all = server->workload->accesses;
    LaunchReply reply = {0};

    /* A server that was slow to bind may have lost its port since. */
    if (server_is_ready(server) && !launcher_has_replied(server->launcher))
        check_ports(server);
    if (server->launcher && !launcher_stop(server->launcher, &server->job, &reply, err))
        return false;
    if (own) {
        accesses_merge(all, own, ACCESS_BY_RUN);
        if (!all->missing_preload)
            all->missing_preload = g_steal_pointer(&own->missing_preload);
    }

    g_autofree char *failure = failure_of(server, &reply);
    if (failure) {
        fail_run(server, failure, run);
    } else if (run->metrics) {
        json_set_number(run->metrics, "server.startup_time",
                        fmax((double)(server->ready_at * 1000 - reply.began_ns) / 1e9, 0));
        json_set_number(run->metrics, "server.cpu_time",
                        (double)(reply.user_us + reply.system_us) / 1e6);
        json_set_number(run->metrics, "server.peak_rss", (double)reply.peak_rss_kib * 1024);
    }
    return true;
}
