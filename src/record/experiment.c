#include "record/experiment.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "ck/points.h"
#include "record/checksums.h"
#include "record/journal.h"
#include "record/traces.h"
#include "store/lookup.h"
#include "table/pool.h"
#include "table/stages.h"

static bool check_format(const cJSON *document, const char *key, const char *path, GError **err)
{
    int format = json_int(document, key, RECORD_FORMAT);

    return format <= RECORD_FORMAT ||
           fail(err,
                "%s has record format %d, but this ckx (%s) knows formats up to %d; upgrade ckx",
                path, format, PACKAGE_VERSION, RECORD_FORMAT);
}

bool experiment_check_format(Entry *experiment, GError **err)
{
    g_autofree char *path = entry_meta_path(experiment);
    return entry_meta(experiment, err) && check_format(experiment->meta, "ckx_format", path, err);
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

char *recording_id_new(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%S.%f");
    return g_strdup_printf("%s-%06x", time, g_random_int() & 0xffffff);
}

bool experiment_keep_source(const Entry *draft, const char *path, const char *sha256, GError **err)
{
    g_autofree char *dir = fs_join(draft->path, SOURCES_DIR), *kept = fs_join(dir, sha256);

    if (fs_exists(kept))
        return true;

    g_autofree char *actual =
        fs_make_dirs(dir, err) && fs_copy_file(path, kept, err) ? hash_file(kept, err) : NULL;
    return actual && (text_equal(actual, sha256) ||
                      fail(err, "%s changed while it was being read; try again", path));
}

bool recording_finish(const char *dir, const cJSON *outcome, GError **err)
{
    g_autofree char *path = fs_join(dir, OUTCOME_FILE);
    g_autoptr(cJSON) sealed = json_copy(outcome);
    cJSON *sums = checksums_take(dir, outcome, err);

    if (sums)
        json_set(sealed, CHECKSUMS_KEY, sums);
    return sums && json_write_file(path, sealed, JSON_INDENT, err);
}

bool recording_write_outcome(const char *dir, const RecordingOutcome *outcome, GError **err)
{
    g_autoptr(cJSON) json = recording_outcome_json(outcome);
    return recording_finish(dir, json, err);
}

bool recording_is_finished(const char *dir)
{
    g_autofree char *path = fs_join(dir, OUTCOME_FILE);
    return fs_exists(path);
}

bool recording_is_running(const char *dir)
{
    return fs_is_locked(dir);
}

GPtrArray *experiment_recordings(const Entry *experiment)
{
    g_autofree char *parent = fs_join(experiment->path, RECORDINGS_DIR);
    g_autoptr(GPtrArray) names = fs_list(parent);
    GPtrArray *dirs = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < names->len; i++) {
        if (((char *)names->pdata[i])[0] != '.')
            g_ptr_array_add(dirs, fs_join(parent, names->pdata[i]));
    }
    return dirs;
}

bool experiment_check_idle(const Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);

    for (guint i = 0; i < dirs->len; i++) {
        if (recording_is_running(dirs->pdata[i]))
            return fail(err, "experiment:%s is still being recorded by another ckx",
                        experiment->name);
    }
    return true;
}

char *recording_work_dir(const char *id)
{
    g_autofree char *work = path_in_cache("work");
    return fs_join(work, id);
}

void recording_forget_work(const char *dir)
{
    g_autofree char *id = g_path_get_basename(dir), *work = recording_work_dir(id);
    fs_discard(work, NULL);
}

bool experiment_has_results(const Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment),
                         points = experiment_points(experiment);
    return dirs->len || points->len;
}

cJSON *recording_read_header(const char *dir, GError **err)
{
    g_autofree char *path = fs_join(dir, HEADER_FILE);
    g_autoptr(cJSON) header = json_read_object(path, err);

    if (!header || !check_format(header, "format", path, err))
        return NULL;
    if (!json_text(header, "id") || !json_first(json_get(header, "variants"))) {
        error_set(err, CKX_FAILED, "%s has no \"id\" or no \"variants\"", path);
        return NULL;
    }
    return g_steal_pointer(&header);
}

RecordingHeader *recording_load_header(const char *dir, GError **err)
{
    g_autoptr(cJSON) json = recording_read_header(dir, err);
    return json ? header_read(json) : NULL;
}

bool recording_read(Table *table, const char *cid, const char *dir, GError **err)
{
    cJSON *header = recording_read_header(dir, err);
    g_autofree char *outcome_path = fs_join(dir, OUTCOME_FILE);

    if (!header)
        return false;

    JournalTarget target = journal_target(table, cid, header);
    Recording *recording = table->recordings->pdata[target.recording->index];
    if (fs_exists(outcome_path) && !(recording->outcome = json_read_object(outcome_path, err)))
        return false;
    json_remove(recording->outcome, CHECKSUMS_KEY);
    recording->ending = recording->outcome ? recording_outcome_read(recording->outcome) : NULL;
    return journal_each(dir, journal_add_run, &target, err);
}

static char *sitting_id(const GPtrArray *dirs, guint index)
{
    char *id = g_path_get_basename(dirs->pdata[index]);

    id[strcspn(id, SHARE_SEPARATOR)] = '\0';
    return id;
}

/* The shares of one plan go by one number, counted in *sittings. */
static bool is_selected(const char *which, const GPtrArray *dirs, guint index, guint *sittings)
{
    g_autofree char *id = sitting_id(dirs, index), *last = sitting_id(dirs, dirs->len - 1),
                    *before = index ? sitting_id(dirs, index - 1) : NULL;

    *sittings += !text_equal(id, before);

    g_autofree char *number = g_strdup_printf("%u", *sittings);
    return !which || text_equal(which, "all") || text_equal(which, id) ||
           text_equal(which, number) || text_equal(which, strrchr(dirs->pdata[index], '/') + 1) ||
           (text_equal(which, "last") && text_equal(id, last));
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

        g_autoptr(cJSON) header = recording_read_header(dirs->pdata[i], err);
        if (!header)
            return false;
        JSON_EACH (variant, json_get(header, "variants"))
            g_hash_table_add(derived, g_strdup(json_text_or(variant, "point", "")));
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
    guint sittings = 0;
    bool with_ck = !which || g_strv_contains(WORDS("ck", "all"), which) ||
                   (!dirs->len && g_strv_contains(WORDS("1", "last"), which));

    if (!experiment_check_format(experiment, err) ||
        (with_ck && !read_ck_points(table, experiment, dirs, left_out, err)))
        return NULL;
    for (guint i = 0; i < dirs->len; i++) {
        if (is_selected(which, dirs, i, &sittings) && !is_left_out(left_out, dirs->pdata[i]) &&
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
                  sittings);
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

    for (guint i = 0; i < names->len; i++) {
        const char *rest = text_after(names->pdata[i], "ckp-");
        bool is_point = rest && strlen(rest) > UID_LENGTH && rest[UID_LENGTH] == '.';
        if (is_point && !(points->len && g_str_has_prefix(rest, points->pdata[points->len - 1])))
            g_ptr_array_add(points, g_strndup(rest, UID_LENGTH));
    }
    return points;
}
