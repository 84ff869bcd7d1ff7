#include "target/dispatch.h"

#include "base/fs_draft.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/text.h"
#include "bundle/concealed.h"
#include "bundle/stored.h"
#include "record/recording.h"
#include "store/place.h"
#include "target/mirror.h"

#define DISPATCH_FILE "dispatch.json"
#define ENTRY_FILE "experiment"
#define NAME_FILE "name"
#define EXPECTED_FILE "expected"

const StructType dispatch_type = STRUCT_TYPE(
    Dispatch, {FIELD_STRUCT(Dispatch, header, header_type)},
    {FIELD_LIST(Dispatch, shards, shard_type), .key = "shares"}, {FIELD(Dispatch, plan)},
    {FIELD_LIST(Dispatch, targets, target_type)}, {FIELD(Dispatch, sbatch)},
    {FIELD(Dispatch, ssh_config)}, {FIELD(Dispatch, directory)}, {FIELD(Dispatch, jobs)},
    {FIELD(Dispatch, whole_nodes), .omit = true}, {FIELD(Dispatch, cluster)},
    {FIELD(Dispatch, protocol)}, {FIELD(Dispatch, id)}, {FIELD(Dispatch, force), .omit = true},
    {FIELD(Dispatch, once), .omit = true});

static Dispatch *dispatch_at(const char *dir, const cJSON *stored)
{
    Dispatch *dispatch = struct_read(&dispatch_type, stored);

    dispatch->dir = g_strdup(dir);
    dispatch->bundle_dir = fs_join(dir, "bundle");
    dispatch->lock = -1;
    return dispatch;
}

void dispatch_free(Dispatch *dispatch)
{
    fd_close(dispatch->lock);
    g_free(dispatch->bundle_dir);
    g_free(dispatch->dir);
    struct_free(&dispatch_type, dispatch);
}

static GPtrArray *all_dirs(void)
{
    g_autofree char *parent = path_in_home("dispatches");
    g_autoptr(GPtrArray) names = fs_list(parent);
    GPtrArray *dirs = g_ptr_array_new_with_free_func(g_free);

    LIST_EACH (char, name, names)
        if (!fs_is_draft(name))
            g_ptr_array_add(dirs, fs_join(parent, name));
    return dirs;
}

static char *line_in(const char *dir, const char *name)
{
    g_autofree char *path = fs_join(dir, name);
    return fs_read_line(path);
}

/*
 * Neither alone will do: `mv` changes an entry's name, a pull can change its UID, and a copy that
 * came through an archive or git has the same UID.
 */
static Entry *owner_of(const Store *store, const char *dir)
{
    g_autofree char *attached = line_in(dir, ENTRY_FILE), *expected = line_in(dir, EXPECTED_FILE);
    g_autofree char *cid = attached ? line_in(dir, NAME_FILE) : NULL;
    const char *uid = attached ? attached : expected;
    g_autoptr(Entry) named = cid ? store_find_in(store, "experiment", cid, NULL) : NULL;
    bool unchanged = named && text_equal(entry_uid(named), uid);
    Entry *moved = uid && !unchanged ? store_find_in(store, "experiment", uid, NULL) : NULL;

    return moved ? moved : g_steal_pointer(&named);
}

static bool is_ownerless(const Store *store, const char *dir)
{
    g_autofree char *attached = fs_join(dir, ENTRY_FILE);

    if (fs_exists(attached))
        return false;

    g_autoptr(Entry) owner = owner_of(store, dir);
    return !owner;
}

void dispatch_remove_ownerless(const Store *store, DispatchEnder *end)
{
    g_autoptr(GPtrArray) dirs = all_dirs();

    LIST_EACH (char, dir, dirs) {
        g_auto(Fd) lock = is_ownerless(store, dir) ? fs_try_lock(dir) : -1;
        if (lock < 0 || !is_ownerless(store, dir))
            continue;

        g_autoptr(Dispatch) dispatch = dispatch_read(dir, NULL);
        if (!dispatch || end(dispatch, &(int){0}, NULL))
            fs_discard(dir, NULL);
    }
}

Dispatch *dispatch_new(void)
{
    char *id = recording_id_new();
    g_autofree char *parent = path_in_home("dispatches"), *dir = fs_join(parent, id);
    Dispatch *dispatch = dispatch_at(dir, NULL);

    dispatch->protocol = TARGET_PROTOCOL;
    dispatch->id = id;
    dispatch->header = header_new();
    return dispatch;
}

/* The folder is locked before it appears, so one that is not has lost its maker. */
bool dispatch_make_folder(Dispatch *dispatch, GError **err)
{
    g_autofree char *parent = g_path_get_dirname(dispatch->dir);
    g_autoptr(Scratch) draft = scratch_new(parent, err);

    dispatch->lock = draft ? fs_lock(draft, err) : -1;
    return dispatch->lock >= 0 && fs_publish(draft, dispatch->dir, err);
}

bool dispatch_save(const Dispatch *dispatch, GError **err)
{
    g_autofree char *path = fs_join(dispatch->dir, DISPATCH_FILE);
    g_autoptr(cJSON) json = struct_json(&dispatch_type, dispatch);
    return json_write_file(path, json, JSON_COMPACT, err);
}

bool dispatch_expect(const Dispatch *dispatch, const char *uid, GError **err)
{
    return fs_write_text(dispatch->dir, EXPECTED_FILE, uid, err);
}

bool dispatch_attach(const Dispatch *dispatch, Entry *experiment, GError **err)
{
    g_autofree char *cid = entry_cid(experiment);
    return fs_write_text(dispatch->dir, NAME_FILE, cid, err) &&
           fs_write_text(dispatch->dir, ENTRY_FILE, entry_uid(experiment), err);
}

static bool check_stored(const Dispatch *dispatch, const char *path, GError **err)
{
    bool whole = dispatch->header && dispatch->shards;

    if (dispatch->protocol != TARGET_PROTOCOL || !dispatch->id)
        return fail(err,
                    "%s is for protocol %d, but this ckx (%s) speaks protocol %d; use the ckx that "
                    "began the experiment",
                    path, dispatch->protocol, PACKAGE_VERSION, TARGET_PROTOCOL);
    LIST_EACH (Shard, shard, dispatch->shards)
        whole = whole && (guint)shard->target < list_length(dispatch->targets);
    LIST_EACH (Target, target, dispatch->targets)
        whole = whole && target->name;
    return whole || fail(err, "%s is damaged", path);
}

Dispatch *dispatch_read(const char *dir, GError **err)
{
    g_autofree char *path = fs_join(dir, DISPATCH_FILE);
    g_autoptr(cJSON) stored = json_read_object(path, err);
    g_autoptr(Dispatch) dispatch = dispatch_at(dir, stored);

    return stored && check_stored(dispatch, path, err) ? g_steal_pointer(&dispatch) : NULL;
}

GPtrArray *dispatch_dirs(const Entry *experiment)
{
    GPtrArray *dirs = all_dirs();

    for (guint i = dirs->len; i-- > 0;) {
        g_autoptr(Entry) owner = owner_of(experiment->store, dirs->pdata[i]);
        if (!owner || !text_equal(owner->path, experiment->path))
            g_ptr_array_remove_index(dirs, i);
    }
    return dirs;
}

Entry *dispatch_latest_experiment(const Store *store, const char *later_than)
{
    g_autoptr(GPtrArray) dirs = all_dirs();
    Entry *entry = NULL;

    for (guint i = dirs->len; !entry && i-- > 0;) {
        if (g_strcmp0(fs_last_part(dirs->pdata[i]), later_than) > 0)
            entry = owner_of(store, dirs->pdata[i]);
    }
    return entry;
}

bool dispatch_try_lock(Dispatch *dispatch, const Entry *experiment, GError **err)
{
    /* `mv` and `rm` look at the dispatch's lock under this one. */
    g_autoptr(RepoLocks) locks = repo_lock(experiment->repo, err);

    if (!locks || !entry_check_present(experiment, err))
        return false;
    dispatch->lock = fs_try_lock(dispatch->dir);
    return dispatch->lock >= 0 ||
           (fs_is_dir(dispatch->dir)
                ? fail(err, "experiment:%s is still being recorded by another ckx",
                       experiment->name)
                : fail(err, "another ckx has just completed experiment:%s", experiment->name));
}

const Target *dispatch_target(const Dispatch *dispatch, guint shard)
{
    return dispatch->targets->pdata[((Shard *)dispatch->shards->pdata[shard])->target];
}

static char *recording_id_of(const Dispatch *dispatch, guint shard)
{
    return g_strdup_printf("%s" SHARD_SEPARATOR "%05u", dispatch->id, shard);
}

Order *dispatch_order(const Dispatch *dispatch, guint shard)
{
    const Target *target = dispatch_target(dispatch, shard);
    g_autofree char *id = recording_id_of(dispatch, shard);
    g_autoptr(cJSON) plan = target_narrow(target, dispatch->plan);
    RecordingHeader header = *dispatch->header;

    header.id = id;
    header.plan = plan;
    header.shard = &(ShardInfo){.of = dispatch->id,
                                .number = (int)shard,
                                .count = (int)dispatch->shards->len,
                                .target = target->name};
    return struct_copy(&order_type, &(Order){.shard = *(Shard *)dispatch->shards->pdata[shard],
                                             .header = &header,
                                             .once = dispatch->once,
                                             .jobs = dispatch->jobs,
                                             .force = dispatch->force});
}

cJSON *dispatch_secrets(const Dispatch *dispatch, GError **err)
{
    g_autoptr(Bundle) bundle = bundle_read(dispatch->bundle_dir, err);
    return bundle ? bundle_secrets(bundle, err) : NULL;
}

char *dispatch_place(const Dispatch *dispatch, guint shard)
{
    return g_strdup_printf("%s/%u", dispatch->dir, shard);
}

char *dispatch_recording_dir(const Dispatch *dispatch, guint shard, const char *place)
{
    g_autofree char *id = recording_id_of(dispatch, shard);
    return fs_join(place, RECORDINGS_DIR, id);
}

bool dispatch_is_home(const Dispatch *dispatch, guint shard, const Entry *experiment)
{
    g_autofree char *dir = dispatch_recording_dir(dispatch, shard, experiment->path);
    return recording_is_finished(dir);
}

bool dispatch_gather(const Dispatch *dispatch, guint shard, const Entry *experiment, GError **err)
{
    g_autofree char *place = dispatch_place(dispatch, shard);

    if (!fs_is_dir(place))
        return true;

    g_autoptr(Order) order = dispatch_order(dispatch, shard);
    g_autoptr(Mirror) mirror = mirror_open(order, experiment->path, err);
    if (!mirror ||
        !relay_recording((Relay){order, place, {mirror_take, mirror}, true, NULL}, err) ||
        !mirror_sync(mirror, err))
        return false;
    if (mirror->finished)
        fs_discard(place, NULL);
    return true;
}

static void gather_unless_driven(const char *dir, const Entry *experiment)
{
    g_autoptr(Dispatch) dispatch = dispatch_read(dir, NULL);
    bool free_to_gather = dispatch && dispatch_try_lock(dispatch, experiment, NULL);

    for (guint shard = 0; free_to_gather && shard < dispatch->shards->len; shard++) {
        g_autoptr(GError) failure = NULL;
        if (!dispatch_gather(dispatch, shard, experiment, &failure))
            warn("task %u: %s", shard, failure->message);
    }
}

void dispatch_gather_all(Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    LIST_EACH (char, dir, dirs)
        gather_unless_driven(dir, experiment);
}

void dispatch_gather_home(const Store *store)
{
    g_autoptr(GPtrArray) dirs = all_dirs();

    LIST_EACH (char, dir, dirs) {
        g_autoptr(Entry) owner = owner_of(store, dir);
        if (owner)
            gather_unless_driven(dir, owner);
    }
}

bool dispatch_is_awaited(Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    LIST_EACH (char, dir, dirs) {
        g_autoptr(Dispatch) dispatch = dispatch_read(dir, NULL);
        for (guint shard = 0; dispatch && shard < dispatch->shards->len; shard++) {
            if (!dispatch_is_home(dispatch, shard, experiment))
                return true;
        }
    }
    return false;
}
