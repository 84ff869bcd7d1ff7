#include "upkeep/gc.h"

#include <string.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/text.h"
#include "deps/micromamba.h"
#include "deps/prefixes.h"
#include "record/experiment.h"
#include "upkeep/leftovers.h"

static const StructType freed_type =
    STRUCT_TYPE(Freed, {FIELD_BORROWED(Freed, kind)}, {FIELD(Freed, path)}, {FIELD(Freed, bytes)});

const StructType gc_result_type =
    STRUCT_TYPE(GcResult, {FIELD_LIST(GcResult, freed, freed_type)}, {FIELD(GcResult, kept)},
                {FIELD(GcResult, bytes)}, {FIELD(GcResult, busy)});

/* Each thing in these folders can be made again, unless an unfinished recording needs it. */
static const struct {
    const char *folder, *kind;
} caches[] = {
    {"build", "build"},
    {"links", "build"},
    {CHECKOUTS_DIR, "build"},
    {"work", "working folder"},
    {PREFIXES_DIR, "environment"},
    {"last-run", "working folder"},
};

typedef struct {
    const Store *store;
    bool dry_run;
    GString *needs; /* the ids and headers of the unfinished recordings */
    GcResult *result;
    GError *error; /* the first; the rest is freed all the same */
} Sweep;

Fd gc_hold_off(void)
{
    g_autofree char *cache = path_in_cache("");
    return fs_hold(cache, NULL);
}

/* On a disk too full even for a rename, it has to go piece by piece. */
static bool remove_whole(const char *path, GError **err)
{
    return (!fs_is_draft(path) && fs_discard(path, NULL) && !fs_is_present(path)) ||
           fs_remove_tree(path, err);
}

static void release(Sweep *sweep, const char *kind, const char *path)
{
    gint64 bytes = (gint64)fs_tree_bytes(path);

    if (!sweep->dry_run && !remove_whole(path, sweep->error ? NULL : &sweep->error))
        return;

    Freed *item = list_add(&sweep->result->freed, g_new(Freed, 1));
    *item = (Freed){kind, g_strdup(path), bytes};
    sweep->result->bytes += bytes;
}

static void release_leftover(const char *path, void *sweep)
{
    release(sweep, "leftover", path);
}

/* A variant that runs in a cached checkout has a link to it in the working folder. */
static void note_checkouts(Sweep *sweep, const char *id)
{
    g_autofree char *work = recording_work_dir(id);
    g_autoptr(GPtrArray) names = fs_list(work);

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(work, name), *target = g_file_read_link(path, NULL);
        g_string_append_printf(sweep->needs, "%s\n", target ? target : "");
    }
}

static void note_needs(Sweep *sweep, const Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);

    for (guint i = 0; i < dirs->len; i++) {
        g_autofree char *path = fs_join(dirs->pdata[i], HEADER_FILE);
        if (recording_is_finished(dirs->pdata[i]))
            continue;

        g_autofree char *header = fs_read(path, JSON_MAX_BYTES, NULL, NULL);
        g_string_append_printf(sweep->needs, "%s\n%s\n", strrchr(dirs->pdata[i], '/'),
                               header ? header : "");
        note_checkouts(sweep, fs_last_part(dirs->pdata[i]));
    }
}

/* A header names all that its recording uses: builds by key, installs by folder, and so on. */
static void release_unless_needed(Sweep *sweep, const char *kind, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);

    if (strstr(sweep->needs->str, name))
        list_add(&sweep->result->kept, g_strdup(path));
    else
        release(sweep, kind, path);
}

static void sweep_folder(Sweep *sweep, const char *dir, const char *kind)
{
    g_autoptr(GPtrArray) names = fs_list(dir);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = fs_join(dir, names->pdata[i]);
        if (!fs_is_draft(path))
            release_unless_needed(sweep, kind, path);
    }
}

static void sweep_cache(Sweep *sweep, const char *cache)
{
    g_autofree char *revisions = fs_join(cache, "revisions"), *turns = fs_join(cache, "turns"),
                    *packages = fs_join(cache, CONDA_PACKAGES_DIR);

    /* Only locks, which nobody holds now. */
    if (!sweep->dry_run)
        fs_remove_tree(turns, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(caches); i++) {
        g_autofree char *dir = fs_join(cache, caches[i].folder);
        sweep_folder(sweep, dir, caches[i].kind);
    }
    if (fs_exists(packages))
        release(sweep, "conda package cache", packages);
    /* Its objects refer to each other, so it goes whole, or stays for any plan that has the key. */
    if (fs_exists(revisions))
        release_unless_needed(sweep, "cache of revisions", revisions);
}

/* A host removes its folder once home has the runs, so any that are still here have not gone. */
static void sweep_served(Sweep *sweep)
{
    g_autofree char *served = path_in_cache("served");
    g_autoptr(GPtrArray) names = fs_list(served);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = fs_join(served, names->pdata[i]);
        g_autoptr(GPtrArray) recordings = experiment_recordings(&(Entry){.path = path});
        if (recordings->len)
            list_add(&sweep->result->kept, g_strdup(path));
        else if (!fs_is_draft(path))
            release_unless_needed(sweep, "working folder", path);
    }
}

/* Locks do not reach a cluster's nodes, so their caches stay while any plan has been sent out. */
static void sweep_nodes(Sweep *sweep)
{
    g_autofree char *dispatches = path_in_home("dispatches"), *nodes = path_in_cache("nodes");
    g_autoptr(GPtrArray) sent = fs_list(dispatches);

    if (!sent->len)
        sweep_folder(sweep, nodes, "node's cache");
}

/* tools/PACKAGE-UID/CONTENT: the env of that UID says which content is current. */
static void sweep_family(Sweep *sweep, const char *family, const char *uid)
{
    g_autoptr(Entry) env = entry_new(sweep->store, sweep->store->local, "env", uid);
    const char *location = json_text(entry_meta(env, NULL), "install_location");
    g_autoptr(GPtrArray) names = fs_list(family);
    g_autofree char *current = location ? g_path_get_basename(location) : NULL;

    if (!current && fs_exists(env->path))
        return; /* a damaged env may yet be mended */
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = fs_join(family, names->pdata[i]);
        if (is_uid(names->pdata[i]) && !text_equal(names->pdata[i], current))
            release_unless_needed(sweep, "old install", path);
    }
    if (!sweep->dry_run)
        rmdir(family);
}

static void sweep_tools(Sweep *sweep)
{
    g_autofree char *tools = path_in_home("tools");
    g_autoptr(GPtrArray) names = fs_list(tools);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *family = fs_join(tools, names->pdata[i]);
        const char *dash = strrchr(names->pdata[i], '-');
        if (dash && is_uid(dash + 1))
            sweep_family(sweep, family, dash + 1);
    }
}

static void sweep_leftovers(Sweep *sweep)
{
    g_autofree char *cache = path_in_cache(""), *tools = path_in_home("tools"),
                    *dispatches = path_in_home("dispatches");

    for (const char *const *folder = WORDS("repos", "pending", "trusted", "accepted"); *folder;
         folder++) {
        g_autofree char *dir = path_in_home(*folder);
        leftovers_each(dir, 1, release_leftover, sweep);
    }
    leftovers_each(cache, 3, release_leftover, sweep);
    leftovers_each(tools, 3, release_leftover, sweep);
    leftovers_each(dispatches, 3, release_leftover, sweep);
    LIST_EACH (const Repo, repo, sweep->store->repos) {
        if (!repo->built_in && access(repo->path, W_OK) == 0)
            leftovers_each(repo->path, LEFTOVER_DEPTH_IN_REPO, release_leftover, sweep);
    }
}

/* Each folder here is laid out as an experiment. One with no description counts too. */
static void note_needs_under(Sweep *sweep, const char *dir)
{
    g_autoptr(GPtrArray) names = fs_list(dir);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = fs_join(dir, names->pdata[i]);
        note_needs(sweep, &(Entry){.path = path});
    }
}

static void note_all_needs(Sweep *sweep)
{
    g_autofree char *served = path_in_cache("served"), *dispatches = path_in_home("dispatches");
    g_autoptr(GPtrArray) sent = fs_list(dispatches);

    LIST_EACH (const Repo, repo, sweep->store->repos) {
        g_autofree char *dir = fs_join(repo->path, "experiment");
        note_needs_under(sweep, dir);
    }
    for (guint i = 0; i < sent->len; i++) {
        g_autofree char *dir = fs_join(dispatches, sent->pdata[i]);
        note_needs_under(sweep, dir);
    }
    note_needs_under(sweep, served);
}

bool gc_collect(const Store *store, bool dry_run, GcResult *result, GError **err)
{
    g_autofree char *cache = path_in_cache("");
    g_autoptr(GString) needs = g_string_new(NULL);
    Sweep sweep = {.store = store, .dry_run = dry_run, .needs = needs, .result = result};

    *result = (GcResult){.freed = g_ptr_array_new(), .kept = g_ptr_array_new()};

    sweep_leftovers(&sweep);
    /* The claim needs a folder, or a ckx that starts just now would not wait for it. */
    if (!dry_run)
        fs_make_lasting_dirs(cache, NULL);

    g_auto(Fd) claim = fs_claim(cache);
    result->busy = claim < 0 && fs_exists(cache);
    if (!result->busy) {
        note_all_needs(&sweep);
        sweep_cache(&sweep, cache);
        sweep_served(&sweep);
        sweep_nodes(&sweep);
        sweep_tools(&sweep);
    }
    if (sweep.error)
        g_propagate_error(err, sweep.error);
    return !sweep.error;
}
