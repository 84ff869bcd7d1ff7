#include "target/slurm_queue.h"

#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/tool.h"
#include "run/progress.h"

#define SHORTEST_PAUSE 0.25
#define LONGEST_PAUSE 30
#define LOG_LINES_SHOWN 8

/* The states of a job that has left the queue, and what slurmstepd writes in its output for them.
 */
static const struct {
    const char *state, *logged, *cause;
} ends[] = {
    {"PREEMPTED", "DUE TO PREEMPTION ***", "it was preempted"},
    {"NODE_FAIL", "DUE TO NODE FAILURE, SEE", "its node failed"},
    {"TIMEOUT", "DUE TO TIME LIMIT ***", "it reached its time limit"},
    {"OUT_OF_MEMORY", NULL, "it ran out of memory"},
    {"BOOT_FAIL", NULL, "its node did not boot"},
    {"DEADLINE", NULL, "it missed its deadline"},
    {"CANCELLED", " CANCELLED AT ", "it was cancelled"},
    {"COMPLETED", NULL, NULL},
    {"FAILED", NULL, NULL},
};

/* Without the variables that would hide tasks, make sbatch wait, or name another cluster. */
static GStrv environment_for(const char *cluster)
{
    g_auto(GStrv) all = g_get_environ();
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();

    for (char **variable = all; *variable; variable++) {
        bool names_cluster =
            text_after(*variable, "SLURM_CLUSTERS=") || text_after(*variable, "SBATCH_CLUSTERS=");
        if (!text_after(*variable, "SQUEUE_") && !text_after(*variable, "SCANCEL_") &&
            !text_after(*variable, "SBATCH_WAIT=") && !(cluster && names_cluster))
            g_strv_builder_add(kept, *variable);
    }
    return g_strv_builder_end(kept);
}

char *slurm_ask(const Dispatch *dispatch, const char *const *argv, GError **err)
{
    return slurm_ask_with(dispatch, argv, NULL, err);
}

char *slurm_ask_with(const Dispatch *dispatch, const char *const *argv, const cJSON *secrets,
                     GError **err)
{
    const char *cluster = json_text(dispatch->document, "cluster");
    g_auto(GStrv) environment = environment_for(cluster);
    g_autofree char *failed = g_strconcat(argv[0], " failed", NULL);
    g_autoptr(cJSON) words = json_from_words(argv);

    if (json_first(secrets)) {
        g_autofree char *values = json_print(secrets, JSON_COMPACT);
        environment = g_environ_setenv(environment, SECRETS_VARIABLE, values, true);
    }
    /* Last, so that it overrides the user's list. */
    if (!text_is_empty(cluster))
        json_push_format(words, "--clusters=%s", cluster);

    g_auto(GStrv) whole = json_words(words);
    Tool command = {.argv = AS_WORDS(whole),
                    .environment = AS_WORDS(environment),
                    .if_absent = "Slurm's commands are needed; run ckx on a login node",
                    .if_failed = failed};
    return tool_output(&command, err);
}

char *slurm_job_prefix(const Dispatch *dispatch)
{
    return g_strconcat("ckx-", dispatch_id(dispatch), "+", NULL);
}

char *slurm_log_path(const Dispatch *dispatch, guint share)
{
    return g_strdup_printf("%s/logs/%u", dispatch->dir, share);
}

bool slurm_is_queued(const cJSON *task)
{
    return json_get(task, "state") != NULL;
}

static bool is_end(const char *state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        if (text_equal(state, ends[i].state))
            return true;
    }
    return false;
}

static void note_task(GPtrArray *tasks, const char *line)
{
    enum { BASE, INDEX, JOB, STATE, WHERE, FIELDS };
    g_auto(GStrv) fields = g_strsplit(line, "|", FIELDS);
    guint64 base, index;

    if (g_strv_length(fields) < FIELDS ||
        !g_ascii_string_to_unsigned(fields[BASE], 10, 0, G_MAXINT, &base, NULL) ||
        !g_ascii_string_to_unsigned(fields[INDEX], 10, 0, G_MAXINT, &index, NULL) ||
        base + index >= tasks->len)
        return;

    /* A share that was resumed has several tasks. The one in the queue counts, or else the last. */
    cJSON *known = tasks->pdata[base + index];
    bool ended = is_end(fields[STATE]);
    if (slurm_is_queued(known) ||
        (known && ended && text_compare_natural(fields[JOB], json_text(known, "job")) < 0))
        return;
    cJSON_Delete(known);

    cJSON *task = tasks->pdata[base + index] = cJSON_CreateObject();
    json_set_text(task, "job", fields[JOB]);
    if (ended) {
        json_set_text(task, "end", fields[STATE]);
        return;
    }
    json_set_text(task, "state", text_equal(fields[STATE], "PENDING") ? "waiting" : "running");
    json_set_text(task, "where", text_equal(fields[WHERE], "(None)") ? NULL : fields[WHERE]);
}

GPtrArray *slurm_queue(const Dispatch *dispatch, GError **err)
{
    g_autofree char *user = g_strdup_printf("--user=%u", getuid());
    g_autofree char *prefix = slurm_job_prefix(dispatch);
    const char *const *query = WORDS("squeue", "--noheader", "--all", "--array", "--states=all",
                                     user, "--format=%j|%K|%F|%T|%R");
    bool used = targets_have(json_get(dispatch->document, "targets"), TARGET_SLURM);
    g_autofree char *listing = used ? slurm_ask(dispatch, query, err) : g_strdup("");
    if (!listing)
        return NULL;

    g_auto(GStrv) lines = text_split(listing, "\n");
    GPtrArray *tasks = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    g_ptr_array_set_size(tasks, (gint)dispatch->shares->len);
    for (char **line = lines; *line; line++) {
        if (text_after(*line, prefix))
            note_task(tasks, text_after(*line, prefix));
    }
    return tasks;
}

/* Neither will do alone: Slurm soon forgets a job, and a node that dies writes nothing. */
static const char *cause_of(const char *state, const char *log)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        if (text_equal(state, ends[i].state) || (ends[i].logged && strstr(log, ends[i].logged)))
            return ends[i].cause;
    }
    return NULL;
}

char *slurm_explain_end(const Dispatch *dispatch, guint share, const cJSON *task)
{
    g_autofree char *path = slurm_log_path(dispatch, share);
    g_autoptr(GString) log = g_string_prepend_c(fs_read_tail(path, 4096), '\n');
    const char *state = json_text(task, "end"), *cause = cause_of(state, log->str);
    const char *error = g_strrstr(log->str, "\nckx: ");

    if (cause)
        return g_strdup(cause);
    if (!fs_exists(path))
        return g_strdup("it left no output: it was cancelled while it waited, or its node cannot "
                        "reach ckx's home");
    if (strstr(log->str, "ckx: interrupted"))
        return g_strdup("a signal stopped it");
    if (error && !text_after(error, "\nckx: warning: "))
        return g_strchomp(g_utf8_make_valid(text_after(error, "\nckx: "), -1));

    g_autofree char *tail = fs_last_lines(path, LOG_LINES_SHOWN);
    return g_strconcat(state
                           ? "it ended early"
                           : "it ended early (Slurm no longer knows why; its node may have failed)",
                       *tail ? ", after saying:\n" : "", tail, NULL);
}

bool slurm_pause(double started, GError **err)
{
    double elapsed = monotonic_seconds() - started;

    interrupt_wait(CLAMP(elapsed / 20, SHORTEST_PAUSE, LONGEST_PAUSE));
    return interrupt_check(err);
}

bool slurm_cancel(const Dispatch *dispatch, int *count, GError **err)
{
    double started = monotonic_seconds();

    for (bool first = true;; first = false) {
        g_autoptr(GPtrArray) tasks = slurm_queue(dispatch, err);
        g_autoptr(cJSON) command = json_from_words(WORDS("scancel", "--quiet"));
        int alive = 0;
        for (guint i = 0; tasks && i < tasks->len; i++) {
            alive += slurm_is_queued(tasks->pdata[i]);
            if (slurm_is_queued(tasks->pdata[i]))
                json_push_unique(command, json_text(tasks->pdata[i], "job"));
        }
        *count = first ? alive : *count;
        if (!alive)
            return tasks != NULL;

        g_auto(GStrv) argv = json_words(command);
        g_autofree char *answer = first ? slurm_ask(dispatch, AS_WORDS(argv), err) : NULL;
        if ((first && !answer) || !slurm_pause(started, err))
            return false;
    }
}
