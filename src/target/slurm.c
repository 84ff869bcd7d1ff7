#include "target/slurm.h"

#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/placeholders.h"
#include "base/shell.h"
#include "base/text.h"
#include "record/experiment.h"

static bool has_option(const cJSON *options, const char *const *beginnings)
{
    for (; *beginnings; beginnings++) {
        JSON_EACH (option, options) {
            if (text_after(option->valuestring, *beginnings))
                return true;
        }
    }
    return false;
}

static bool says_how_many_cpus(const cJSON *options)
{
    return has_option(options,
                      WORDS("--cpus-per-", "--mincpus", "--exclusive", "--oversubscribe")) ||
           g_getenv("SBATCH_CPUS_PER_GPU") || g_getenv("SBATCH_EXCLUSIVE");
}

/* As sbatch reads it; "" for the usual one. */
static const char *clusters_asked_for(const cJSON *options)
{
    const char *asked = g_getenv("SBATCH_CLUSTERS");

    asked = asked ? asked : g_getenv("SLURM_CLUSTERS");
    JSON_EACH (option, options) {
        if (text_after(option->valuestring, "--clusters=") ||
            text_after(option->valuestring, "--cluster="))
            asked = strchr(option->valuestring, '=') + 1;
    }
    return asked ? asked : "";
}

void slurm_settle(cJSON *document)
{
    const cJSON *options = json_get(document, "sbatch");
    const char *clusters = clusters_asked_for(options);

    /* Slurm would give one CPU, and nothing in a plan says how many threads its commands start. */
    json_set_bool(document, "whole_nodes", !says_how_many_cpus(options));
    if (!strchr(clusters, ',') && !text_equal(clusters, "all"))
        json_set_text(document, "cluster", clusters);
}

/* How many tasks an array may have; 0 on an error. */
static guint array_limit(const Dispatch *dispatch, GError **err)
{
    g_autofree char *config = slurm_ask(dispatch, WORDS("scontrol", "show", "config"), err);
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

/* Slurm can name a log only after the index, so each share's log is a link to that name. */
static char *prepare_logs(const Dispatch *dispatch, const cJSON *array, GError **err)
{
    g_autofree char *dir = fs_join(dispatch->dir, "logs");
    g_autoptr(GString) pattern = g_string_new(dir);
    int base = json_int(array, "base", 0);

    if (!fs_make_dirs(dir, err))
        return NULL;
    JSON_EACH (index, json_get(array, "indices")) {
        g_autofree char *link = slurm_log_path(dispatch, base + index->valueint);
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

/* A job's id, and a node's name, mean something only on the cluster that sbatch answers with. */
static bool note_cluster(Dispatch *dispatch, const char *answer, GError **err)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^[0-9]+;([\\w.-]+)$", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *cluster =
        g_regex_match(regex, answer, 0, &match) ? g_match_info_fetch(match, 1) : NULL;

    if (!cluster || text_equal(cluster, json_text(dispatch->document, "cluster")))
        return true;
    json_set_text(dispatch->document, "cluster", cluster);
    return dispatch_save(dispatch, err);
}

/* The user's choice of variables must let the secrets through. */
static void add_users_option(GStrvBuilder *argv, const char *given, const cJSON *secrets)
{
    g_autofree char *option = placeholders_fill(given, false);
    const char *exported = json_first(secrets) ? text_after(option, "--export=") : NULL;
    bool none =
        exported && (!g_ascii_strcasecmp(exported, "NONE") || !g_ascii_strcasecmp(exported, "NIL"));
    g_autofree char *more =
        exported && g_ascii_strcasecmp(exported, "ALL")
            ? g_strconcat(none ? "--export=" : option, none ? "" : ",", SECRETS_VARIABLE, NULL)
            : NULL;

    g_strv_builder_add(argv, more ? more : option);
}

static bool submit_array(Dispatch *dispatch, const cJSON *array, const cJSON *secrets, GError **err)
{
    const cJSON *target = dispatch_target(dispatch, json_int(array, "share", 0));
    int base = json_int(array, "base", 0);
    g_autofree char *output = prepare_logs(dispatch, array, err),
                    *prefix = slurm_job_prefix(dispatch);
    g_autofree char *name = g_strdup_printf("%s%d", prefix, base);
    g_autofree char *indices = index_ranges(json_get(array, "indices"));
    g_autofree char *command = task_command(dispatch, target, base);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    if (!output)
        return false;
    g_strv_builder_add_many(builder, "sbatch", "--parsable", "--export=ALL", NULL);
    if (json_yes(dispatch->document, "whole_nodes"))
        g_strv_builder_add(builder, "--exclusive");
    JSON_EACH (option, json_get(dispatch->document, "sbatch"))
        add_users_option(builder, option->valuestring, secrets);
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
    g_autofree char *answer = slurm_ask_with(dispatch, AS_WORDS(argv), secrets, err);
    if (!answer && json_yes(dispatch->document, "whole_nodes"))
        error_append(err, "\nEach task asks for a whole node; " SLURM_FEWER_CPUS ".");
    return answer && note_cluster(dispatch, answer, err);
}

bool slurm_submit(Dispatch *dispatch, const bool *wanted, GError **err)
{
    if (!memchr(wanted, true, dispatch->shares->len))
        return true;

    g_autoptr(cJSON) names = cJSON_CreateObject(), secrets = dispatch_secrets(dispatch, err);
    placeholders_list_json(json_get(dispatch->document, "sbatch"), names);

    guint limit = secrets && placeholders_check(names, err) ? array_limit(dispatch, err) : 0;
    g_autoptr(cJSON) arrays = limit ? plan_arrays(dispatch, wanted, limit) : NULL;
    JSON_EACH (array, arrays) {
        if (!interrupt_check(err) || !submit_array(dispatch, array, secrets, err))
            return false;
    }
    return limit != 0;
}
