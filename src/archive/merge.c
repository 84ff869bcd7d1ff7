#include "archive/merge.h"

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/notice.h"
#include "base/text.h"
#include "record/experiment.h"
#include "record/kept.h"
#include "store/alias.h"
#include "store/batch.h"
#include "store/place.h"

#define NAMES_LISTED 10

typedef struct {
    GPtrArray *from, *to; /* the same entries, where they are and where they go */
    GString *objections;
    guint objection_count;
} Move;

static void object(Move *move, const Entry *entry, const char *why)
{
    if (++move->objection_count <= NAMES_LISTED)
        g_string_append_printf(move->objections, "\n  %s:%s %s", entry->module, entry->name, why);
}

static bool no_objections(const Move *move, const char *heading, const char *remedy, GError **err)
{
    if (move->objection_count > NAMES_LISTED)
        g_string_append_printf(move->objections, "\n  and %u more",
                               move->objection_count - NAMES_LISTED);
    return !move->objection_count ||
           fail(err, "nothing was imported: %s%s\n%s", heading, move->objections->str, remedy);
}

static bool has_unfinished_recording(const Entry *experiment)
{
    g_autoptr(GPtrArray) recordings = experiment_recordings(experiment);

    for (guint i = 0; i < recordings->len; i++) {
        if (!recording_is_finished(recordings->pdata[i]))
            return true;
    }
    return false;
}

/* NULL for an entry that no command would take anything to run from. */
static const char *why_runnable(const Entry *entry, const cJSON *meta)
{
    if (!text_equal(entry->module, "experiment"))
        return "is not an experiment's results";
    if (meta_may_have_plan(meta))
        return "has or inherits a plan to run";
    return has_unfinished_recording(entry) ? "has a recording that `ckx resume` would run" : NULL;
}

static bool check_contents(Move *move, bool results_only, GError **err)
{
    LIST_EACH (const Entry, entry, move->from) {
        g_autofree char *path = entry_meta_path(entry);
        g_autoptr(cJSON) meta = alias_check(entry->module, err) && alias_check(entry->name, err)
                                    ? json_read_object(path, err)
                                    : NULL;
        if (!meta) {
            error_append(err, "\n`ckx add repo:NAME --zip=FILE` takes the other entries.");
            return fail_in(err, "nothing was imported: %s:%s: ", entry->module, entry->name);
        }

        const char *why = results_only ? why_runnable(entry, meta) : NULL;
        if (why)
            object(move, entry, why);
    }
    return no_objections(move, "the repo is trusted, so these could be run without a question:",
                         "Add --trust to allow that, or keep them apart with "
                         "`ckx add repo:NAME --zip=FILE`.",
                         err);
}

static bool check_clashes(Move *move, GError **err)
{
    g_autoptr(GHashTable) uids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    LIST_EACH (const Entry, entry, move->to) {
        g_autofree char *dir = g_path_get_dirname(entry->path);
        g_autofree char *twin = alias_folder_of(dir, entry->uid);
        g_autofree char *why = twin ? g_strconcat("has the UID of ", twin, NULL) : NULL;
        if (fs_exists(entry->path))
            object(move, entry, "exists already");
        else if (why)
            object(move, entry, why);
        else if (!g_hash_table_add(uids, fs_join(entry->module, entry->uid)))
            object(move, entry, "has the UID of another entry of the archive");
    }
    return no_objections(move, "these clash with what the repo holds:",
                         "Rename or remove those, or use `ckx add repo:NAME --zip=FILE`.", err);
}

/* A module that is known here keeps its UID, whatever the archive says. */
static bool stage_module(const Entry *from, const Entry *to, const char *stage, GError **err)
{
    g_autofree char *uid = NULL;

    if (!store_module(to->store, to->module, NULL, &uid, NULL) &&
        !store_module(from->store, from->module, NULL, &uid, NULL))
        uid = uid_random();
    return alias_write(stage, to->module, uid, err);
}

/* Lays the entry out as it will lie in the repo, where stale alias files must make way. */
static bool stage_entry(const Entry *from, const Entry *to, const char *stage, GError **err)
{
    g_autofree char *dir = fs_join(stage, to->module), *path = fs_join(dir, to->name);
    g_autofree char *module = module_dir(to), *by_uid = alias_path(module, 'u', to->uid);

    place_forget_name(to);
    return fs_remove_tree(by_uid, err) && (fs_exists(dir) || stage_module(from, to, stage, err)) &&
           alias_write(dir, to->name, to->uid, err) &&
           (rename(from->path, path) == 0 || fail_errno(err, "cannot write %s", to->path));
}

static bool move_all(const Move *move, const Repo *into, GError **err)
{
    g_autoptr(Scratch) stage = scratch_new(into->path, err);
    g_autoptr(Batch) batch = batch_new();

    if (!stage)
        return false;
    for (guint i = 0; i < move->to->len; i++) {
        if (!stage_entry(move->from->pdata[i], move->to->pdata[i], stage, err))
            return false;
    }
    batch_use(batch, stage);
    batch_add_missing(batch, stage, into->path);
    return batch_run(batch, err);
}

static bool carry_out(Move *move, const Repo *into, bool results_only, GError **err)
{
    if (!move->from->len)
        return fail(err, "nothing was imported: the archive has no entries");

    if (!check_contents(move, results_only, err))
        return false;
    LIST_EACH (const Entry, entry, move->from) {
        if (text_equal(entry->module, "experiment"))
            kept_share(entry->path, into->path);
    }

    g_autoptr(RepoLocks) locks = repo_lock(into, err);
    return locks && check_clashes(move, err) && move_all(move, into, err);
}

static bool is_bookkeeping(const char *name)
{
    return g_str_has_suffix(name, ".cm") || text_equal(name, ".ckr.json");
}

static void warn_of_leftovers(const char *dir)
{
    g_autoptr(GPtrArray) files = fs_list_files(dir, is_bookkeeping, NULL);

    if (files && files->len)
        warn("left out %u file%s outside any entry, such as %s", files->len,
             text_plural(files->len), (char *)files->pdata[0]);
}

GPtrArray *merge_entries(const Store *store, const char *dir, const Repo *into, bool consent,
                         GError **err)
{
    Repo unpacked = {.name = into->name, .uid = into->uid, .path = (char *)dir};
    g_autoptr(GPtrArray) repos = g_ptr_array_new();
    Store archive = {repos, &unpacked};

    g_ptr_array_add(repos, &unpacked);

    g_autoptr(GPtrArray) from = store_list(&archive, &(Cid){0}, err);
    g_autoptr(GPtrArray) to = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    g_autoptr(GString) objections = g_string_new(NULL);
    for (guint i = 0; from && i < from->len; i++) {
        Entry *entry = from->pdata[i], *place = entry_new(store, into, entry->module, entry->name);
        place->uid = g_ascii_strdown(entry_uid(entry), -1);
        g_ptr_array_add(to, place);
    }
    if (!from ||
        !carry_out(&(Move){from, to, objections, 0}, into, repo_is_trusted(into) && !consent, err))
        return NULL;
    warn_of_leftovers(dir);
    return g_steal_pointer(&to);
}
