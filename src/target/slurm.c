#include "target/slurm.h"

#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/notice.h"
#include "base/placeholders.h"
#include "base/shell.h"
#include "base/words.h"
#include "bundle/stored.h"
#include "record/recording.h"
#include "run/setup.h"
#include "target/slurm_queue.h"
#include "target/slurm_task.h"

#define FEWER_CPUS "--sbatch=--cpus-per-task=N asks for less"

/* The tasks that go in one call of sbatch. */
typedef struct {
    char *key;
    const Target *target;
    int base; /* the shard of index 0 */
    char *node;
    GArray *indices; /* of int */
} JobArray;

static void job_array_free(void *data)
{
    JobArray *array = data;

    g_free(array->key);
    g_free(array->node);
    g_array_unref(array->indices);
    g_free(array);
}

static bool says_how_many_cpus(GStrv options)
{
    WORDS_EACH (option, options)
        WORDS_EACH (start, WORDS("--cpus-per-", "--mincpus", "--exclusive", "--oversubscribe"))
            if (text_after(option, start))
                return true;
    return g_getenv("SBATCH_CPUS_PER_GPU") || g_getenv("SBATCH_EXCLUSIVE");
}

/* As sbatch reads it; "" for the usual one. */
static const char *clusters_asked_for(GStrv options)
{
    const char *asked = g_getenv("SBATCH_CLUSTERS");

    asked = asked ? asked : g_getenv("SLURM_CLUSTERS");
    WORDS_EACH (option, options)
        if (text_after(option, "--clusters=") || text_after(option, "--cluster="))
            asked = strchr(option, '=') + 1;
    return asked ? asked : "";
}

/*
 * A task sees too little of the plan to notice a slip in it, and tasks should not race to install
 * a package. What is merely missing here may be on the nodes.
 */
static bool rehearse(const Store *store, const Dispatch *dispatch, const Target *target,
                     GError **err)
{
    g_autoptr(Bundle) bundle = bundle_read(dispatch->bundle_dir, err);
    g_autoptr(GError) failure = NULL;

    if (!bundle)
        return false;
    bundle_set_plan(bundle, target_narrow(target, dispatch->plan));

    g_autoptr(Session) session =
        session_from_bundle(bundle, store, (SessionOptions){0}, NULL, &failure);
    if (session)
        return true;
    if (error_code(failure) == CKX_USAGE || interrupt_signal()) {
        g_propagate_error(err, g_steal_pointer(&failure));
        return false;
    }
    warn("the tasks will fail unless their nodes differ from this machine: %s", failure->message);
    return true;
}

/* What is settled here, a resumed task gets again. */
static bool prepare(Dispatch *dispatch, G_GNUC_UNUSED const Bundle *bundle, const Store *store,
                    GError **err)
{
    const char *clusters = clusters_asked_for(dispatch->sbatch);

    /* Slurm would give one CPU, and nothing in a plan says how many threads its commands start. */
    dispatch->whole_nodes = says_how_many_cpus(dispatch->sbatch) ? MAYBE_NO : MAYBE_YES;
    if (!strchr(clusters, ',') && !text_equal(clusters, "all"))
        dispatch->cluster = g_strdup(clusters);
    LIST_EACH (Target, target, dispatch->targets)
        if (text_equal(target->kind, slurm_kind.name) && !rehearse(store, dispatch, target, err))
            return false;
    return true;
}

/* How many tasks an array may have; 0 on an error. */
static guint array_limit(const Dispatch *dispatch, GError **err)
{
    g_autofree char *config = slurm_ask(dispatch, WORDS("scontrol", "show", "config"), NULL, err);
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

/* The node on which the shard began, or NULL. */
static char *node_of(const Dispatch *dispatch, guint shard)
{
    g_autofree char *place = dispatch_place(dispatch, shard),
                    *dir = dispatch_recording_dir(dispatch, shard, place);
    g_autoptr(RecordingHeader) header = fs_is_dir(dir) ? recording_load_header(dir, NULL) : NULL;
    return header && header->machine ? g_strdup(header->machine->node) : NULL;
}

static GPtrArray *plan_arrays(const Dispatch *dispatch, const bool *wanted, guint limit)
{
    GPtrArray *arrays = g_ptr_array_new_with_free_func(job_array_free);

    for (guint shard = 0; shard < dispatch->shards->len; shard++) {
        if (!wanted[shard])
            continue;

        const Target *target = dispatch_target(dispatch, shard);
        int index = (int)(shard % limit), base = (int)shard - index;
        g_autofree char *node = node_of(dispatch, shard);
        g_autofree char *key = g_strdup_printf("%d %s %s", base, node ? node : "", target->name);
        JobArray *array = list_find(arrays, key);
        if (!array) {
            array = list_add(&arrays, g_new(JobArray, 1));
            *array = (JobArray){g_strdup(key), target, base, g_strdup(node),
                                g_array_new(false, false, sizeof(int))};
        }
        g_array_append_val(array->indices, index);
    }
    return arrays;
}

/* "0-3,7" */
static char *index_ranges(const GArray *indices)
{
    const int *index = &g_array_index(indices, int, 0);
    GString *text = g_string_new(NULL);

    for (guint first = 0, last; first < indices->len; first = last + 1) {
        for (last = first; last + 1 < indices->len && index[last + 1] == index[last] + 1;)
            last++;
        g_string_append_printf(text, "%s%d", text->len ? "," : "", index[first]);
        if (last != first)
            g_string_append_printf(text, "-%d", index[last]);
    }
    return g_string_free(text, false);
}

/* Slurm can name a log only after the index, so each shard's log is a link to that name. */
static char *prepare_logs(const Dispatch *dispatch, const JobArray *array, GError **err)
{
    g_autofree char *dir = fs_join(dispatch->dir, "logs");
    g_autoptr(GString) pattern = g_string_new(dir);
    int base = array->base;

    if (!fs_make_dirs(dir, err))
        return NULL;
    for (guint i = 0; i < array->indices->len; i++) {
        int index = g_array_index(array->indices, int, i);
        g_autofree char *link = slurm_log_path(dispatch, base + index);
        g_autofree char *name = g_strdup_printf("%d+%d", base, index);
        g_autofree char *earlier = fs_join(dir, name);
        unlink(earlier);
        unlink(link);
        (void)!symlink(name, link);
    }
    g_string_replace(pattern, "%", "%%", 0);
    return g_strdup_printf("%s/%d+%%a", pattern->str, base);
}

/* The script that a task runs. Its first word is quoted once, and nothing else is expanded. */
static char *task_command(const Dispatch *dispatch, const Target *target, int base)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *words = shell_join(WORDS(target->ckx ? target->ckx
                                              : self      ? self
                                                          : "ckx",
                                              TASK_COMMAND, dispatch->dir));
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

    if (!cluster || text_equal(cluster, dispatch->cluster))
        return true;
    g_free(dispatch->cluster);
    dispatch->cluster = g_steal_pointer(&cluster);
    return dispatch_save(dispatch, err);
}

/* The user's choice of variables must let the secrets through. */
static void add_users_option(GStrv *argv, const char *given, const cJSON *secrets)
{
    g_autofree char *option = placeholders_fill(given, false);
    const char *exported = json_first(secrets) ? text_after(option, "--export=") : NULL;
    bool none =
        exported && (!g_ascii_strcasecmp(exported, "NONE") || !g_ascii_strcasecmp(exported, "NIL"));
    g_autofree char *more =
        exported && g_ascii_strcasecmp(exported, "ALL")
            ? g_strconcat(none ? "--export=" : option, none ? "" : ",", SECRETS_VARIABLE, NULL)
            : NULL;

    words_add(argv, more ? more : option);
}

static bool submit_array(Dispatch *dispatch, const JobArray *array, const cJSON *secrets,
                         GError **err)
{
    g_autofree char *output = prepare_logs(dispatch, array, err),
                    *prefix = slurm_job_prefix(dispatch);
    g_autofree char *name = g_strdup_printf("%s%d", prefix, array->base),
                    *indices = index_ranges(array->indices);
    g_autofree char *command = task_command(dispatch, array->target, array->base);
    g_auto(GStrv) argv = g_strdupv((GStrv)WORDS("sbatch", "--parsable", "--export=ALL"));
    const char *const options[][2] = {{"nodes", "1"},
                                      {"ntasks", "1"},
                                      {"partition", array->target->address},
                                      {"nodelist", array->node},
                                      {"chdir", dispatch->directory},
                                      {"job-name", name},
                                      {"array", indices},
                                      {"output", output},
                                      {"wrap", command}};

    if (!output)
        return false;
    if (dispatch->whole_nodes == MAYBE_YES)
        words_add(&argv, "--exclusive");
    WORDS_EACH (option, dispatch->sbatch)
        add_users_option(&argv, option, secrets);
    /* A task that Slurm moved would find that it cannot go on there. */
    words_add(&argv, "--no-requeue");
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (options[i][1])
            words_add_format(&argv, "--%s=%s", options[i][0], options[i][1]);

    g_autofree char *answer = slurm_ask(dispatch, AS_WORDS(argv), secrets, err);
    if (!answer && dispatch->whole_nodes == MAYBE_YES)
        error_append(err, "\nEach task asks for a whole node; " FEWER_CPUS ".");
    return answer && note_cluster(dispatch, answer, err);
}

/* A shard that has begun goes back to its node. */
static bool submit(Dispatch *dispatch, const bool *wanted, GError **err)
{
    g_autoptr(cJSON) names = cJSON_CreateObject(), secrets = dispatch_secrets(dispatch, err);
    g_autoptr(cJSON) options = json_from_words(AS_WORDS(dispatch->sbatch));
    guint count = 0;

    placeholders_list_json(options, names);

    guint limit = secrets && placeholders_check(names, err) ? array_limit(dispatch, err) : 0;
    g_autoptr(GPtrArray) arrays = limit ? plan_arrays(dispatch, wanted, limit) : NULL;
    LIST_EACH (JobArray, array, arrays) {
        if (!interrupt_check(err) || !submit_array(dispatch, array, secrets, err))
            return false;
        count += array->indices->len;
    }
    if (count)
        notice("Submitted %u task%s to Slurm.%s", count, text_plural(count),
               dispatch->whole_nodes == MAYBE_YES ? " Each takes a whole node; " FEWER_CPUS "."
                                                  : "");
    return limit != 0;
}

const TargetKind slurm_kind = {
    .name = "slurm",
    .title = "Slurm",
    .forms = "slurm or slurm:PARTITION",
    .pattern = "^slurm(?::(.+))?\\z",
    .prepare = prepare,
    .submit = submit,
    .poll = slurm_poll,
    .explain = slurm_explain_end,
    .cancel = slurm_cancel,
};
