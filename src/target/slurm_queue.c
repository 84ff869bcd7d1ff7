#include "target/slurm_queue.h"

#include <string.h>
#include <unistd.h>

#include "base/json_print.h"
#include "base/tool.h"
#include "base/words.h"

#define LOG_LINES_SHOWN 8

/* The states of a job that has left the queue, and what slurmstepd logs for them. */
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

    WORDS_EACH (variable, all) {
        bool names_cluster =
            text_after(variable, "SLURM_CLUSTERS=") || text_after(variable, "SBATCH_CLUSTERS=");
        if (!text_after(variable, "SQUEUE_") && !text_after(variable, "SCANCEL_") &&
            !text_after(variable, "SBATCH_WAIT=") && !(cluster && names_cluster))
            g_strv_builder_add(kept, variable);
    }
    return g_strv_builder_end(kept);
}

char *slurm_ask(const Dispatch *dispatch, const char *const *argv, const cJSON *secrets,
                GError **err)
{
    const char *cluster = dispatch->cluster;
    g_auto(GStrv) environment = environment_for(cluster);
    g_autofree char *failed = g_strconcat(argv[0], " failed", NULL);
    g_auto(GStrv) words = g_strdupv((GStrv)argv);

    if (json_first(secrets)) {
        g_autofree char *values = json_print(secrets, JSON_COMPACT);
        environment = g_environ_setenv(environment, SECRETS_VARIABLE, values, true);
    }
    /* Last, so that it overrides the user's list. */
    if (!text_is_empty(cluster))
        words_add_format(&words, "--clusters=%s", cluster);

    Tool command = {.argv = AS_WORDS(words),
                    .environment = AS_WORDS(environment),
                    .if_absent = "Slurm's commands are needed; run ckx on a login node",
                    .if_failed = failed};
    return tool_output(&command, err);
}

char *slurm_job_prefix(const Dispatch *dispatch)
{
    return g_strconcat("ckx-", dispatch->id, "+", NULL);
}

char *slurm_log_path(const Dispatch *dispatch, guint shard)
{
    return g_strdup_printf("%s/logs/%u", dispatch->dir, shard);
}

static bool is_end(const char *state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        if (text_equal(state, ends[i].state))
            return true;
    }
    return false;
}

static void note_task(GArray *tasks, const char *line)
{
    enum { BASE, INDEX, JOB, STATE, WHERE, FIELDS };
    g_auto(GStrv) fields = g_strsplit(line, "|", FIELDS);
    guint64 base, index;

    if (g_strv_length(fields) < FIELDS ||
        !g_ascii_string_to_unsigned(fields[BASE], 10, 0, G_MAXINT, &base, NULL) ||
        !g_ascii_string_to_unsigned(fields[INDEX], 10, 0, G_MAXINT, &index, NULL) ||
        base + index >= tasks->len)
        return;

    /* A shard that was resumed has several tasks. The one in the queue counts, or else the last. */
    Task *task = &g_array_index(tasks, Task, base + index);
    bool ended = is_end(fields[STATE]);
    if (task_is_queued(task) ||
        (task->job && ended && text_compare_natural(fields[JOB], task->job) < 0))
        return;
    g_free(task->job);
    g_free(task->end);
    task->job = g_strdup(fields[JOB]);
    task->end = ended ? g_strdup(fields[STATE]) : NULL;
    task->state = ended                                  ? TASK_ENDED
                  : text_equal(fields[STATE], "PENDING") ? TASK_WAITING
                                                         : TASK_RUNNING;
    task->where = ended || text_equal(fields[WHERE], "(None)") ? NULL : g_strdup(fields[WHERE]);
}

bool slurm_poll(const Dispatch *dispatch, GArray *tasks, GError **err)
{
    g_autofree char *user = g_strdup_printf("--user=%u", getuid());
    g_autofree char *prefix = slurm_job_prefix(dispatch);
    const char *const *query = WORDS("squeue", "--noheader", "--all", "--array", "--states=all",
                                     user, "--format=%j|%K|%F|%T|%R");
    g_autofree char *listing = slurm_ask(dispatch, query, NULL, err);
    g_auto(GStrv) lines = text_split(listing, "\n");

    WORDS_EACH (line, lines)
        if (text_after(line, prefix))
            note_task(tasks, text_after(line, prefix));
    return listing != NULL;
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

char *slurm_explain_end(const Dispatch *dispatch, guint shard, const Task *task)
{
    g_autofree char *path = slurm_log_path(dispatch, shard);
    g_autoptr(GString) log = g_string_prepend_c(fs_read_tail(path, 4096), '\n');
    const char *state = task->end, *cause = cause_of(state, log->str);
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

bool slurm_cancel(const Dispatch *dispatch, const GArray *tasks, GError **err)
{
    g_auto(GStrv) argv = g_strdupv((GStrv)WORDS("scancel", "--quiet"));

    for (guint i = 0; i < tasks->len; i++) {
        const Task *task = &g_array_index(tasks, Task, i);
        if (task_is_queued(task))
            words_merge(&argv, WORDS(task->job));
    }

    g_autofree char *answer = slurm_ask(dispatch, AS_WORDS(argv), NULL, err);
    return answer != NULL;
}
