#include "run/measure.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs_tree.h"
#include "base/launcher.h"
#include "base/ports.h"
#include "base/shell.h"
#include "base/words.h"
#include "machine/machine.h"
#include "run/cold.h"
#include "run/collect.h"
#include "run/extract.h"
#include "run/keeping.h"
#include "run/pipes.h"
#include "run/references.h"
#include "run/result_files.h"
#include "run/same_arrays.h"
#include "run/server.h"

#define EXIT_UNAVAILABLE 77
#define EXIT_CANNOT_START 126
#define OUTPUT_LINES_KEPT 20
#define REASON_LINES 4
#define PADDING_VARIABLE "CKX_PADDING"
#define PAGE_BYTES 4096
/* Preparing may rightly take longer than a run, but a hang must not stop the sweep. */
#define PREPARE_TIMEOUT_FACTOR 10

struct Meter {
    const Session *session;
    Launcher *launcher;
    Sensors *sensors;
    GPtrArray *extractors;
    MemorySampling sampling;
    bool interactive;
    /* Of the run that is under way: */
    GString *padding;
    char *input;
    Server *server;
    WrittenFiles *kept, *arrays;
    GStrv probed_argv, probed_environment;
    Job job;
    Accesses *accesses; /* if it is observed */
    LaunchReply reply;
};

Meter *meter_new(const Session *session, bool interactive, GError **err)
{
    Launcher *launcher = launcher_new(interactive, err);

    if (!launcher)
        return NULL;

    Meter *meter = g_new(Meter, 1);
    *meter = (Meter){session,
                     launcher,
                     sensors_open(),
                     extractors_new(session->plan),
                     session_memory_sampling(session),
                     interactive,
                     .padding = g_string_new(NULL)};
    return meter;
}

void meter_free(Meter *meter)
{
    const Probe *probe = meter->session->plan->probe;

    launcher_free(meter->launcher);
    if (probe && probe->finish)
        probe->finish();
    g_clear_pointer(&meter->server, server_free);
    g_clear_pointer(&meter->kept, written_files_free);
    g_clear_pointer(&meter->arrays, written_files_free);
    g_free(meter->input);
    sensors_free(meter->sensors);
    g_ptr_array_unref(meter->extractors);
    g_string_free(meter->padding, true);
    accesses_free(meter->accesses);
    g_strfreev(meter->probed_argv);
    g_strfreev(meter->probed_environment);
    g_free(meter);
}

void run_set_status(Run *run, RowStatus status, const char *reason)
{
    run->status = status;
    g_free(run->reason);
    run->reason = g_strdup(reason);
}

char *trace_dir_of(const Workload *workload)
{
    return fs_join(workload->dir, "trace");
}

static bool is_empty_dir(const char *path)
{
    DIR *dir = opendir(path);
    int names = 0;

    while (dir && names <= 2 && readdir(dir))
        names++;
    if (dir)
        closedir(dir);
    return names == 2;
}

static bool clear_run_dir(const char *run_dir, GError **err)
{
    return is_empty_dir(run_dir) || (fs_remove_tree(run_dir, err) && fs_make_dirs(run_dir, err));
}

static bool remove_each(const Workload *workload, GStrv names, bool make_dirs, GError **err)
{
    WORDS_EACH (name, names) {
        g_autofree char *path = fs_join(workload->cwd, name);
        if (*name && !(fs_remove_tree(path, err) && (!make_dirs || fs_make_dirs(path, err))))
            return false;
    }
    return true;
}

static bool clear_outputs(const Workload *workload, GError **err)
{
    const RunTime *run_time = workload->run_time;

    unlink(workload->timer_file);
    return remove_each(workload, run_time->run_output_files, false, err) &&
           remove_each(workload, run_time->run_delete_files, false, err) &&
           remove_each(workload, run_time->run_make_directories, true, err);
}

static char *last_words(const Job *job, int lines)
{
    g_autofree char *said = job->err ? fs_last_lines(job->err, lines) : g_strdup("");
    return *said || !job->out ? g_steal_pointer(&said) : fs_last_lines(job->out, lines);
}

/* The last thing that a failing program said is usually why. */
static void explain(Run *run, RowStatus status, const char *failure, const Job *job)
{
    g_autofree char *said = last_words(job, OUTPUT_LINES_KEPT);
    g_autofree char *brief = last_words(job, status == ROW_UNAVAILABLE ? 1 : REASON_LINES);
    g_autofree char *reason =
        !*brief || status == ROW_TIMEOUT ? g_strdup(failure)
        : status == ROW_UNAVAILABLE
            ? g_strdup(brief)
            : g_strconcat(failure, strchr(brief, '\n') ? "\n" : ": ", brief, NULL);

    run_set_status(run, status, reason);
    run->output = *said ? g_steal_pointer(&said) : NULL;
}

/* `watched` is the command as it was given, if its pipelines were watched. */
static char *failure_of(const LaunchReply *reply, const Job *job, GStrv watched,
                        const Workload *workload, int *code)
{
    int of_stage = 0;
    g_autofree char *in_pipeline =
        watched ? pipes_failure(AS_WORDS(watched), workload->dir, job, &of_stage) : NULL;
    char *failure = reply_failure(reply, job);

    *code = failure || !in_pipeline ? reply_return_code(reply) : of_stage;
    return failure ? failure : g_steal_pointer(&in_pipeline);
}

/* An untimed command beside the run. Its failure is the run's, and skips the steps after it. */
static bool run_step(const Meter *meter, const Workload *workload, const char *what,
                     const char *command, Run *run, GError **err)
{
    if (text_is_empty(command) || run->reason)
        return true;

    g_auto(GStrv) argv = shell_command_argv(command, text_after(what, "--") ? "sh" : "bash");
    g_autofree char *log = fs_join(workload->dir, "step.log");
    g_autoptr(Accesses) accesses = workload->observed ? accesses_new() : NULL;
    g_auto(GStrv) watched =
        text_after(what, "--") ? pipes_watch(AS_WORDS(argv), workload->dir) : NULL;
    Job job = {.argv = AS_WORDS(watched ? watched : argv),
               .is_script = shell_is_needed(command),
               .environment = AS_WORDS(workload->run_environment),
               .dir = workload->cwd,
               .out = log,
               .err = log,
               .timeout = PREPARE_TIMEOUT_FACTOR * meter->session->plan->timeout,
               .accesses = accesses};
    LaunchReply reply;
    if (!launcher_run(meter->launcher, &job, &reply, err))
        return false;
    if (accesses) {
        /* It is no part of what is measured, and `sudo` there must not keep runs from pooling. */
        g_clear_pointer(&accesses->unseen, g_free);
        accesses_merge(workload->accesses, accesses, 0);
    }

    int code;
    g_autofree char *failure = failure_of(&reply, &job, watched ? argv : NULL, workload, &code);
    g_autofree char *whole = failure ? g_strconcat(what, " failed: ", failure, NULL) : NULL;
    if (failure)
        explain(run, ROW_FAILED, whole, &job);
    return true;
}

/* As in CK, the entry's steps are one script, and its outputs are deleted after them. */
static bool prepare(const Meter *meter, const Workload *workload, int seed, Run *run, GError **err)
{
    g_autofree char *command = workload_fill_command(workload, workload->variant->prepare, seed);
    g_autofree char *script =
        workload->pre_process ? g_strjoinv("\n", workload->pre_process) : NULL;

    references_clear_outputs(workload);
    return clear_run_dir(workload->run_dir, err) &&
           run_step(meter, workload, "pre_process_cmd", script, run, err) &&
           clear_outputs(workload, err) &&
           run_step(meter, workload, "--prepare", command, run, err);
}

static cJSON *measurements_of(const Meter *meter, const LaunchReply *reply)
{
    static const char *const counter_names[COUNTERS] = {"instructions", "cycles", "cache_misses",
                                                        "branch_misses"};
    cJSON *metrics = cJSON_CreateObject();

    json_set_number(metrics, "execution_time", (double)reply->wall_ns / 1e9);
    json_set_number(metrics, "wall_time", (double)reply->wall_ns / 1e9);
    json_set_number(metrics, "user_time", (double)reply->user_us / 1e6);
    json_set_number(metrics, "system_time", (double)reply->system_us / 1e6);
    json_set_number(metrics, "peak_rss", (double)reply->peak_rss_kib * 1024);
    json_set_number(metrics, "page_faults", (double)reply->page_faults);
    json_set_number(metrics, "context_switches", (double)reply->context_switches);
    if (reply->bytes_read >= 0) {
        json_set_number(metrics, "bytes_read", (double)reply->bytes_read);
        json_set_number(metrics, "bytes_written", (double)reply->bytes_written);
    }
    for (int i = 0; i < COUNTERS; i++) {
        if (reply->counters[i] >= 0)
            json_set_number(metrics, counter_names[i], (double)reply->counters[i]);
    }
    WORDS_EACH (name, reply->usage_is_partial
                          ? WORDS("user_time", "system_time", "page_faults", "context_switches",
                                  "bytes_read", "bytes_written")
                          : NULL)
        json_remove(metrics, name);
    if (meter->session->plan->counters)
        sensors_read(meter->sensors, metrics);
    return metrics;
}

/* Bash turns a crash, or a program that it cannot start, into a status and a line of its own. */
static bool ended_by_itself(const Job *job, const LaunchReply *reply)
{
    if (reply->failed_step || reply->flood || WIFSIGNALED(reply->wait_status))
        return false;

    g_autofree char *said = reply_return_code(reply) >= EXIT_CANNOT_START && job->err
                                ? fs_last_lines(job->err, 1)
                                : NULL;
    return !said || !strstr(said, "bash: ");
}

static bool judge(const Meter *meter, const Workload *workload, const Job *job,
                  const LaunchReply *reply, Run *run, GError **err)
{
    int code;
    g_autofree char *failure =
        failure_of(reply, job, workload->watched_argv ? workload->argv : NULL, workload, &code);
    g_autoptr(GError) fault = NULL;
    RowStatus status = reply->timed_out           ? ROW_TIMEOUT
                       : code == EXIT_UNAVAILABLE ? ROW_UNAVAILABLE
                                                  : ROW_FAILED;
    bool excused = status == ROW_FAILED && workload->command &&
                   workload->command->ignore_return_code && ended_by_itself(job, reply);
    const Probe *probe = workload->plan->probe;
    g_autofree char *trace = probe && probe->collect ? trace_dir_of(workload) : NULL;

    /* Even a crashed run's trace is worth its totals. */
    if (trace)
        probe->collect(trace, run->metrics, &fault);
    if (fault && tells_of_full_disk(fault->message))
        return fail(err, "%s", fault->message);
    if (failure && !excused)
        explain(run, status, failure, job);
    if (meter->server && !server_stop(meter->server, run, err))
        return false;
    WORDS_EACH (step, workload->post_process) {
        if (!run_step(meter, workload, "post_process_cmd", step, run, err))
            return false;
    }
    if (!run->reason && (fault || !collect_results(meter->extractors, workload, run, &fault)))
        run_set_status(run, ROW_FAILED, fault->message);
    return true;
}

static bool set_up_probe(Meter *meter, const Workload *workload, GError **err)
{
    g_autofree char *dir = trace_dir_of(workload);
    Job *job = &meter->job;
    ProbedRun probed = {dir, g_strdupv((char **)job->argv), g_strdupv(workload->run_environment),
                        launcher_pid(meter->launcher)};
    bool ready = fs_remove_tree(dir, err) && fs_make_dirs(dir, err) &&
                 (!workload->plan->probe->set_up || workload->plan->probe->set_up(&probed, err));

    if (!text_equal(probed.argv[0], job->argv[0]))
        job->program = NULL;
    g_strfreev(meter->probed_argv);
    g_strfreev(meter->probed_environment);
    job->argv = AS_WORDS(meter->probed_argv = probed.argv);
    job->environment = AS_WORDS(meter->probed_environment = probed.environment);
    return ready;
}

/*
 * The environment lies above the stack, so its size moves the stack. Any size within a page is as
 * likely, so that the lengths of a variant's own arguments and paths do not favour it.
 */
static void pad_environment(Meter *meter, int seed)
{
    g_string_assign(meter->padding, PADDING_VARIABLE "=");
    g_string_set_size(meter->padding, meter->padding->len + (gsize)seed % PAGE_BYTES);
    memset(meter->padding->str + strlen(PADDING_VARIABLE "="), 'x', (gsize)seed % PAGE_BYTES);
}

/* A pipe could not be read again by the next run. */
static void find_input(Meter *meter, const Workload *workload, int seed, Run *run)
{
    const char *given = workload->variant->input;
    struct stat status;

    g_clear_pointer(&meter->input, g_free);
    if (text_is_empty(given) || run->reason)
        return;
    meter->input = workload_path(workload, given, workload_users_dir(workload), seed);

    const char *fault = stat(meter->input, &status) != 0 ? g_strerror(errno)
                        : S_ISREG(status.st_mode)        ? NULL
                                                         : "it is not a regular file";
    g_autofree char *reason = fault ? g_strdup_printf("--stdin=%s: %s", given, fault) : NULL;
    if (reason)
        run_set_status(run, ROW_FAILED, reason);
    else if (workload->observed)
        accesses_add(workload->accesses, meter->input, ACCESS_READ | ACCESS_BY_RUN);
}

/* What comes between --prepare and the run. */
static bool surround(Meter *meter, const Workload *workload, int seed, Run *run, GError **err)
{
    find_input(meter, workload, seed, run);

    g_autofree char *not_cold = run->reason ? NULL : cold_drop(workload, seed);
    if (not_cold)
        run_set_status(run, ROW_FAILED, not_cold);
    if (run->reason)
        return true;
    if (*workload->plan->keep)
        meter->kept = written_files_begin(workload, workload->plan->keep, seed);
    if (*workload->plan->same_arrays)
        meter->arrays = written_files_begin(workload, workload->plan->same_arrays, seed);
    if (text_is_empty(workload->variant->serve))
        return true;
    meter->server = server_start(workload, seed, meter->launcher, err);
    return meter->server &&
           (server_is_ready(meter->server) || server_stop(meter->server, run, err));
}

static bool keep_files(const Meter *meter, const Workload *workload, GError **err)
{
    g_autofree char *dir = trace_dir_of(workload);

    return (workload->plan->probe || (fs_remove_tree(dir, err) && fs_make_dirs(dir, err))) &&
           keeping_collect(workload, meter->kept, dir, err);
}

static bool take_arrays(const Meter *meter, const Workload *workload, Run *run, GError **err)
{
    g_autofree char *fault = NULL;

    if (!arrays_collect(workload, meter->arrays, &fault, err))
        return false;
    if (fault)
        run_set_status(run, ROW_WRONG_OUTPUT, fault);
    return true;
}

bool meter_prepare(Meter *meter, Workload *workload, int seed, Run *run, GError **err)
{
    run_set_status(run, workload->blocked, workload->reason);
    if (workload->blocked)
        return true;
    if (!text_is_empty(workload->variant->serve) && !(workload->port = port_find_free(err)))
        return false;
    workload_bind(workload, seed);
    pad_environment(meter, seed);
    if (!prepare(meter, workload, seed, run, err))
        return false;
    result_files_note(workload);
    return surround(meter, workload, seed, run, err);
}

bool meter_start(Meter *meter, const Workload *workload, const Sharing *sharing, GError **err)
{
    const Plan *plan = meter->session->plan;
    bool own_files = !meter->interactive || workload->run_time->run_cmd_out1;

    accesses_free(meter->accesses);
    meter->accesses = workload->observed ? accesses_new() : NULL;
    meter->job =
        (Job){.argv = AS_WORDS(workload->watched_argv ? workload->watched_argv : workload->argv),
              .is_script = workload->is_script,
              .environment = AS_WORDS(workload->run_environment),
              .padding = meter->padding->str,
              .program = workload->executable,
              .dir = workload->cwd,
              .out = own_files ? workload->out : NULL,
              .err = own_files ? workload->err : NULL,
              .in = meter->input,
              .needs = meter->server ? server_launcher(meter->server) : NULL,
              .cpus = sharing->cpus  ? sharing->cpus
                      : plan->pinned ? plan->cpus
                                     : NULL,
              .timeout = plan->timeout * MAX(sharing->runs, 1),
              .counted = plan->counters,
              .sampling = meter->sampling,
              .activity = sharing->activity,
              .accesses = meter->accesses,
              .timed = workload->observed != OBSERVED_CLOSELY,
              .patient = plan->leftovers != LEFTOVERS_IGNORE,
              .interactive = meter->interactive};
    return (!plan->probe || set_up_probe(meter, workload, err)) &&
           launcher_start(meter->launcher, &meter->job, err);
}

bool meter_wait(Meter *meter, GError **err)
{
    return launcher_wait(meter->launcher, &meter->job, &meter->reply, err);
}

bool meter_conclude(Meter *meter, const Workload *workload, Run *run, GError **err)
{
    const LaunchReply *reply = &meter->reply;

    if (meter->accesses) {
        accesses_merge(workload->accesses, meter->accesses, ACCESS_BY_RUN);
        g_free(workload->accesses->missing_preload);
        workload->accesses->missing_preload = g_steal_pointer(&meter->accesses->missing_preload);
    }
    run->return_code = reply_return_code(reply);
    run->strays = reply->timed_out ? 0 : reply->strays;
    if (reply->tree)
        run->memory_samples = reply->memory_samples;
    run->metrics = measurements_of(meter, reply);
    return judge(meter, workload, &meter->job, reply, run, err) &&
           (!meter->arrays || run->reason || take_arrays(meter, workload, run, err)) &&
           (!meter->kept || keep_files(meter, workload, err));
}

bool meter_measure(Meter *meter, Workload *workload, int seed, Activity *activity, Run *run,
                   GError **err)
{
    bool measured =
        meter_prepare(meter, workload, seed, run, err) &&
        (run->reason || (meter_start(meter, workload, &(Sharing){.activity = activity}, err) &&
                         meter_wait(meter, err) && meter_conclude(meter, workload, run, err)));

    g_clear_pointer(&meter->server, server_free);
    g_clear_pointer(&meter->kept, written_files_free);
    g_clear_pointer(&meter->arrays, written_files_free);
    workload->port = 0;
    return measured;
}
