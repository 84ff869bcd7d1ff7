#include "record/experiment.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/shell.h"
#include "base/text.h"
#include "ck/points.h"
#include "record/journal.h"
#include "record/traces.h"
#include "store/lookup.h"
#include "table/pool.h"
#include "table/stages.h"

bool experiment_check_format(Entry *experiment, GError **err)
{
    g_autofree char *path = entry_meta_path(experiment);
    return entry_meta(experiment, err) &&
           record_check_format(json_int(experiment->meta, "ckx_format", 0), path, err);
}

cJSON *experiment_new_meta(const Store *store, const Destination *destination)
{
    cJSON *meta = cJSON_CreateObject();
    g_autofree char *program_module = NULL;

    store_module(store, "program", NULL, &program_module, NULL);
    json_set_number(meta, "ckx_format", RECORD_FORMAT);
    json_set(meta, "tags", json_from_words(destination->tags));
    json_object_in(meta, "meta");
    json_set_text(meta, "pipeline_uoa", "program");
    json_set_text(meta, "pipeline_uid", program_module);
    return meta;
}

bool destination_check(const Store *store, const Destination *destination, GError **err)
{
    const Repo *repo = store_repo(store, destination->repo, err);

    if (!repo || !repo_ready_for_writing(repo, err))
        return false;
    if (!destination->name)
        return true;

    g_autoptr(Cid) cid = cid_new(repo->name, "experiment", destination->name);
    g_autoptr(GPtrArray) present =
        alias_check(destination->name, err) ? store_list(store, cid, err) : NULL;
    return present && (!present->len || experiment_check_format(present->pdata[0], err));
}

GPtrArray *experiment_recordings(const Entry *experiment)
{
    g_autofree char *parent = fs_join(experiment->path, RECORDINGS_DIR);
    g_autoptr(GPtrArray) names = fs_list(parent);
    GPtrArray *dirs = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (const char, name, names) {
        if (*name != '.')
            g_ptr_array_add(dirs, fs_join(parent, name));
    }
    return dirs;
}

bool experiment_check_idle(const Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);

    LIST_EACH (const char, dir, dirs) {
        if (recording_is_running(dir))
            return fail(err, "experiment:%s is still being recorded by another ckx",
                        experiment->name);
    }
    return true;
}

bool experiment_has_results(const Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment),
                         points = experiment_points(experiment);
    return dirs->len || points->len;
}

bool recording_read(Table *table, const char *cid, const char *dir, GError **err)
{
    RecordingHeader *header = recording_load_header(dir, err);

    if (!header)
        return false;

    JournalTarget target = journal_target_of(table, cid, header);
    Recording *recording = table_recording(table, target.recording->index);
    g_autofree char *recordings = g_path_get_dirname(dir);
    recording->entry_dir = g_path_get_dirname(recordings);
    if (recording_is_finished(dir)) {
        if (!(recording->outcome = recording_load_outcome(dir, err)))
            return false;
        g_clear_pointer(&recording->outcome->sha256, cJSON_Delete);
    }
    return journal_each(dir, journal_add_run, &target, err);
}

static char *invocation_id(const char *dir)
{
    const char *id = fs_last_part(dir);
    return g_strndup(id, strcspn(id, SHARD_SEPARATOR));
}

bool recordings_share_invocation(const char *dir, const char *other)
{
    g_autofree char *id = invocation_id(dir), *other_id = invocation_id(other);
    return text_equal(id, other_id);
}

/* The shards of one plan go by one number, counted in *invocations. */
static bool is_selected(const char *which, const GPtrArray *dirs, guint index, guint *invocations)
{
    const char *dir = dirs->pdata[index];
    g_autofree char *id = invocation_id(dir);

    *invocations += !index || !recordings_share_invocation(dir, dirs->pdata[index - 1]);

    g_autofree char *number = g_strdup_printf("%u", *invocations);
    return !which || text_equal(which, "all") || text_equal(which, id) ||
           text_equal(which, number) || text_equal(which, fs_last_part(dir)) ||
           (text_equal(which, "last") &&
            recordings_share_invocation(dir, dirs->pdata[dirs->len - 1]));
}

static bool is_left_out(GHashTable *left_out, const char *dir)
{
    return left_out && g_hash_table_contains(left_out, strrchr(dir, '/') + 1);
}

static void add_name(void *name, G_GNUC_UNUSED void *value, void *names)
{
    g_hash_table_add(names, g_strdup(name));
}

/* The points that a recording names are derived from its journal; any others are CK's own. */
static bool read_ck_points(Table *table, Entry *experiment, const GPtrArray *dirs,
                           GHashTable *left_out, GError **err)
{
    g_autoptr(GPtrArray) points = experiment_points(experiment);
    g_autoptr(GHashTable) derived = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    if (left_out)
        g_hash_table_foreach(left_out, add_name, derived);
    for (guint i = 0; points->len && i < dirs->len; i++) {
        if (is_left_out(left_out, dirs->pdata[i]))
            continue;

        g_autoptr(RecordingHeader) header = recording_load_header(dirs->pdata[i], err);
        if (!header)
            return false;
        LIST_EACH (VariantDescription, variant, header->variants)
            g_hash_table_add(derived, g_strdup(variant->point ? variant->point : ""));
    }
    return ck_points_read(table, experiment, derived, err);
}

Table *experiment_read(Entry *experiment, const char *which, GError **err)
{
    return experiment_read_except(experiment, which, NULL, err);
}

Table *experiment_read_except(Entry *experiment, const char *which, GHashTable *left_out,
                              GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    g_autoptr(Table) table = table_new();
    g_autofree char *cid = entry_cid(experiment);
    guint invocations = 0;
    bool with_ck = !which || g_strv_contains(WORDS("ck", "all"), which) ||
                   (!dirs->len && g_strv_contains(WORDS("1", "last"), which));

    if (!experiment_check_format(experiment, err) ||
        (with_ck && !read_ck_points(table, experiment, dirs, left_out, err)))
        return NULL;
    for (guint i = 0; i < dirs->len; i++) {
        if (is_selected(which, dirs, i, &invocations) && !is_left_out(left_out, dirs->pdata[i]) &&
            !recording_read(table, cid, dirs->pdata[i], err))
            return NULL;
    }
    if (table->recordings->len) {
        table_arrange_stages(table, which);
        table_settle(table);
        traces_fill_zeros(table);
        return table_check_gaps(table, err) ? g_steal_pointer(&table) : NULL;
    }
    if (dirs->len)
        error_set(err, CKX_NOT_FOUND, "%s has no recording \"%s\"; it has 1 to %u", cid, which,
                  invocations);
    else if (json_get(experiment->meta, "plan"))
        error_set(err, CKX_FAILED,
                  "%s is a plan with no results; run it with `ckx run experiment:%s`", cid,
                  shell_quoted(experiment->name));
    else
        error_set(err, CKX_FAILED, "%s holds no results%s%s", cid,
                  which ? " under --recording=" : "", which ? which : "");
    return NULL;
}

GPtrArray *experiment_points(const Entry *experiment)
{
    g_autoptr(GPtrArray) names = fs_list(experiment->path);
    GPtrArray *points = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (const char, name, names) {
        const char *rest = text_after(name, "ckp-");
        bool is_point = rest && strlen(rest) > UID_LENGTH && rest[UID_LENGTH] == '.';
        if (is_point && !(points->len && g_str_has_prefix(rest, points->pdata[points->len - 1])))
            g_ptr_array_add(points, g_strndup(rest, UID_LENGTH));
    }
    return points;
}
