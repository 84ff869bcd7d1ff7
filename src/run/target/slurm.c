#include "run/target/slurm.h"

#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/tool.h"
#include "record/experiment.h"
#include "run/progress.h"
#include "run/target/worker.h"

#define SHORTEST_PAUSE 0.25
#define LONGEST_PAUSE 30
#define LOG_LINES_SHOWN 8

/* The program's standard output. Variables that would hide tasks or make sbatch wait are unset. */
static char *ask_slurm(const char *const *argv, GError **err)
{
    g_auto(GStrv) all = g_get_environ();
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    g_autofree char *failed = g_strconcat(argv[0], " failed", NULL);

    for (char **variable = all; *variable; variable++) {
        if (!text_after(*variable, "SQUEUE_") && !text_after(*variable, "SCANCEL_") &&
            !text_after(*variable, "SBATCH_WAIT="))
            g_strv_builder_add(kept, *variable);
    }

    g_auto(GStrv) environment = g_strv_builder_end(kept);
    Tool command = {.argv = argv,
                    .environment = AS_WORDS(environment),
                    .if_absent = "Slurm's commands are needed; run ckx on a login node",
                    .if_failed = failed};
    return tool_output(&command, err);
}

/* A job's name says whose it is, and which share its index 0 is: no list of jobs is kept. */
static char *job_prefix(const Dispatch *dispatch)
{
    return g_strconcat("ckx-", dispatch_id(dispatch), "+", NULL);
}

static void note_task(GPtrArray *tasks, const char *line)
{
    enum { BASE, INDEX, JOB, STATE, WHERE, FIELDS };
    g_auto(GStrv) fields = g_strsplit(line, "|", FIELDS);
    guint64 base, index;

    if (g_strv_length(fields) < FIELDS ||
        !g_ascii_string_to_unsigned(fields[BASE], 10, 0, G_MAXINT, &base, NULL) ||
        !g_ascii_string_to_unsigned(fields[INDEX], 10, 0, G_MAXINT, &index, NULL) ||
        base + index >= tasks->len || tasks->pdata[base + index])
        return;

    cJSON *task = tasks->pdata[base + index] = cJSON_CreateObject();
    json_set_text(task, "job", fields[JOB]);
    json_set_text(task, "state", text_equal(fields[STATE], "PENDING") ? "waiting" : "running");
    json_set_text(task, "where", text_equal(fields[WHERE], "(None)") ? NULL : fields[WHERE]);
}

GPtrArray *slurm_queue(const Dispatch *dispatch, GError **err)
{
    g_autofree char *user = g_strdup_printf("--user=%u", getuid()), *prefix = job_prefix(dispatch);
    bool used = targets_have(json_get(dispatch->document, "targets"), TARGET_SLURM);
    g_autofree char *listing = used ? ask_slurm(WORDS("squeue", "--noheader", "--all", "--array",
                                                      user, "--format=%j|%K|%F|%T|%R"),
                                                err)
                                    : g_strdup("");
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

/* How many tasks an array may have; 0 on an error. */
static guint array_limit(GError **err)
{
    g_autofree char *config = ask_slurm(WORDS("scontrol", "show", "config"), err);
    g_autoptr(GRegex) regex =
        g_regex_new("(?:MaxArraySize *= *|max_array_tasks=)([0-9]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    guint64 limit = G_MAXUINT64;

    if (!config)
        return 0;
    for (g_regex_match(regex, config, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        limit = MIN(limit, g_ascii_strtoull(digits, NULL, 10));
    }
    if (limit && limit <= G_MAXINT)
        return (guint)limit;
    error_set(err, CKX_FAILED, "this cluster allows no job arrays (see its MaxArraySize)");
    return 0;
}

/* The node on which the share began, or NULL. */
static char *node_of(const Dispatch *dispatch, guint share, const char *place)
{
    g_autofree char *dir = dispatch_recording_dir(dispatch, share, place);
    g_autoptr(cJSON) header = fs_is_dir(dir) ? recording_read_header(dir, NULL) : NULL;
    return g_strdup(json_text(json_get(header, "machine"), "node"));
}

/* The tasks that can go in one array: {share (one of them), base, node, indices}. */
static cJSON *plan_arrays(const Dispatch *dispatch, const bool *wanted, guint limit)
{
    cJSON *arrays = cJSON_CreateObject();

    for (guint share = 0; share < dispatch->shares->len; share++) {
        if (!wanted[share])
            continue;

        g_autofree char *place = dispatch_place(dispatch, share);
        g_autofree char *node = node_of(dispatch, share, place);
        g_autofree char *key =
            g_strdup_printf("%d %u %s", json_int(dispatch->shares->pdata[share], "target", 0),
                            share / limit, node ? node : "");
        cJSON *array = json_object_in(arrays, key);
        json_set_number(array, "share", share);
        json_set_number(array, "base", share - share % limit);
        json_set_text(array, "node", node);
        json_push(json_list_in(array, "indices"), cJSON_CreateNumber(share % limit));
    }
    return arrays;
}

/* "0-3,7" */
static char *index_ranges(const cJSON *indices)
{
    GString *text = g_string_new(NULL);

    for (const cJSON *first = json_first(indices), *last; first; first = last->next) {
        for (last = first; last->next && last->next->valueint == last->valueint + 1;)
            last = last->next;
        g_string_append_printf(text, "%s%d", text->len ? "," : "", first->valueint);
        if (last != first)
            g_string_append_printf(text, "-%d", last->valueint);
    }
    return g_string_free(text, false);
}

static char *log_path(const Dispatch *dispatch, guint share)
{
    return g_strdup_printf("%s/logs/%u", dispatch->dir, share);
}

/* Slurm can name a log only after the index, so each share's log is a link to that name. */
static char *prepare_logs(const Dispatch *dispatch, const cJSON *array, GError **err)
{
    g_autofree char *dir = fs_join(dispatch->dir, "logs");
    g_autoptr(GString) pattern = g_string_new(dir);
    int base = json_int(array, "base", 0);

    if (!fs_make_dirs(dir, err))
        return NULL;
    JSON_EACH (index, json_get(array, "indices")) {
        g_autofree char *link = log_path(dispatch, base + index->valueint);
        g_autofree char *name = g_strdup_printf("%d+%d", base, index->valueint);
        g_autofree char *earlier = fs_join(dir, name);
        unlink(earlier);
        unlink(link);
        (void)!symlink(name, link);
    }
    g_string_replace(pattern, "%", "%%", 0);
    return g_strdup_printf("%s/%d+%%a", pattern->str, base);
}

static void add_option(GStrvBuilder *argv, const char *name, const char *value)
{
    g_autofree char *option = value ? g_strconcat("--", name, "=", value, NULL) : NULL;

    if (option)
        g_strv_builder_add(argv, option);
}

/* The script that a task runs. Its first word is quoted once, and nothing else is expanded. */
static char *task_command(const Dispatch *dispatch, const cJSON *target, int base)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *words = shell_join(
        WORDS(json_text_or(target, "ckx", self ? self : "ckx"), TASK_COMMAND, dispatch->dir));
    return g_strdup_printf("exec %s $((%d + SLURM_ARRAY_TASK_ID))", words, base);
}

static bool submit_array(const Dispatch *dispatch, const cJSON *array, GError **err)
{
    const cJSON *target = dispatch_target(dispatch, json_int(array, "share", 0));
    int base = json_int(array, "base", 0);
    g_autofree char *output = prepare_logs(dispatch, array, err), *prefix = job_prefix(dispatch);
    g_autofree char *name = g_strdup_printf("%s%d", prefix, base);
    g_autofree char *indices = index_ranges(json_get(array, "indices"));
    g_autofree char *command = task_command(dispatch, target, base);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    if (!output)
        return false;
    g_strv_builder_add_many(builder, "sbatch", "--export=ALL", NULL);
    JSON_EACH (option, json_get(dispatch->document, "sbatch"))
        g_strv_builder_add(builder, option->valuestring);
    /* A task that Slurm moved would find that it cannot go on there. */
    g_strv_builder_add_many(builder, "--no-requeue", "--nodes=1", "--ntasks=1", NULL);
    add_option(builder, "partition", json_text(target, "address"));
    add_option(builder, "nodelist", json_text(array, "node"));
    add_option(builder, "chdir", json_text(dispatch->document, "directory"));
    add_option(builder, "job-name", name);
    add_option(builder, "array", indices);
    add_option(builder, "output", output);
    add_option(builder, "wrap", command);

    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *answer = ask_slurm(AS_WORDS(argv), err);
    return answer != NULL;
}

bool slurm_submit(const Dispatch *dispatch, const bool *wanted, GError **err)
{
    if (!memchr(wanted, true, dispatch->shares->len))
        return true;

    guint limit = array_limit(err);
    g_autoptr(cJSON) arrays = limit ? plan_arrays(dispatch, wanted, limit) : NULL;
    JSON_EACH (array, arrays) {
        if (!interrupt_check(err) || !submit_array(dispatch, array, err))
            return false;
    }
    return limit != 0;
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
            alive += tasks->pdata[i] != NULL;
            if (tasks->pdata[i])
                json_push_unique(command, json_text(tasks->pdata[i], "job"));
        }
        *count = first ? alive : *count;
        if (!alive)
            return tasks != NULL;

        g_auto(GStrv) argv = json_words(command);
        g_autofree char *answer = first ? ask_slurm(AS_WORDS(argv), err) : NULL;
        if ((first && !answer) || !slurm_pause(started, err))
            return false;
    }
}

char *slurm_last_words(const Dispatch *dispatch, guint share)
{
    g_autofree char *path = log_path(dispatch, share);
    g_autoptr(GString) log = g_string_prepend_c(fs_read_tail(path, 4096), '\n');
    const char *cancelled = strstr(log->str, "CANCELLED AT"),
               *error = g_strrstr(log->str, "\nckx: ");

    if (!fs_exists(path))
        return g_strdup("it left no output: it was cancelled while it waited, or its node cannot "
                        "reach ckx's home");
    if (cancelled || strstr(log->str, "ckx: interrupted"))
        return g_strdup(cancelled && strstr(cancelled, "TIME LIMIT") ? "it reached its time limit"
                                                                     : "it was cancelled");
    if (error && !text_after(error, "\nckx: warning: "))
        return g_strchomp(g_utf8_make_valid(text_after(error, "\nckx: "), -1));

    g_autofree char *tail = fs_last_lines(path, LOG_LINES_SHOWN);
    return g_strconcat("it ended early", *tail ? ", after saying:\n" : "", tail, NULL);
}

bool slurm_run_task(const Store *store, const char *dir, const char *number, GError **err)
{
    g_autoptr(Dispatch) dispatch = dispatch_read(dir, err);
    guint64 share;

    if (!dispatch)
        return false;
    if (!g_ascii_string_to_unsigned(number, 10, 0, G_MAXINT, &share, NULL) ||
        share >= dispatch->shares->len)
        return fail(err, "%s has no task %s", dir, number);

    path_use_cache_of_node(g_getenv("SLURMD_NODENAME"));

    g_autoptr(cJSON) order = dispatch_order(dispatch, (guint)share);
    g_autofree char *place = dispatch_place(dispatch, (guint)share);
    g_autoptr(Worker) worker = worker_new(store, order, dispatch->bundle_dir, place, err);
    return worker && worker_record(worker, NULL, err);
}
