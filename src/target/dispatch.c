#include "target/dispatch.h"

#include "base/notice.h"
#include "base/paths.h"
#include "base/text.h"
#include "bundle/concealed.h"
#include "bundle/stored.h"
#include "record/experiment.h"
#include "store/lookup.h"
#include "store/place.h"
#include "target/mirror.h"
#include "target/order.h"

#define DISPATCH_FILE "dispatch.json"
#define ENTRY_FILE "experiment"
#define NAME_FILE "name"
#define EXPECTED_FILE "expected"

static Dispatch *wrap(const char *dir, cJSON *document)
{
    Dispatch *dispatch = g_new(Dispatch, 1);

    *dispatch = (Dispatch){.dir = g_strdup(dir),
                           .bundle_dir = fs_join(dir, "bundle"),
                           .document = document,
                           .shares = g_ptr_array_new(),
                           .lock = -1};
    JSON_EACH (share, json_get(document, "shares"))
        g_ptr_array_add(dispatch->shares, share);
    return dispatch;
}

void dispatch_free(Dispatch *dispatch)
{
    fd_close(dispatch->lock);
    g_ptr_array_unref(dispatch->shares);
    cJSON_Delete(dispatch->document);
    g_free(dispatch->bundle_dir);
    g_free(dispatch->dir);
    g_free(dispatch);
}

static GPtrArray *all_dirs(void)
{
    g_autofree char *parent = path_in_home("dispatches");
    g_autoptr(GPtrArray) names = fs_list(parent);
    GPtrArray *dirs = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < names->len; i++) {
        if (!fs_is_draft(names->pdata[i]))
            g_ptr_array_add(dirs, fs_join(parent, names->pdata[i]));
    }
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

    for (guint i = 0; i < dirs->len; i++) {
        const char *dir = dirs->pdata[i];
        g_auto(Fd) lock = is_ownerless(store, dir) ? fs_try_lock(dir) : -1;
        if (lock < 0 || !is_ownerless(store, dir))
            continue;

        g_autoptr(Dispatch) dispatch = dispatch_read(dir, NULL);
        if (!dispatch || end(dispatch, &(int){0}, NULL))
            fs_discard(dir, NULL);
    }
}

/* The folder is locked before it appears, so one that is not has lost its maker. */
Dispatch *dispatch_new(cJSON *document, GError **err)
{
    g_autofree char *parent = path_in_home("dispatches"), *id = recording_id_new();
    g_autofree char *dir = fs_join(parent, id);
    g_autoptr(Dispatch) dispatch = wrap(dir, document);
    g_autoptr(Scratch) draft = scratch_new(parent, err);

    json_set_number(document, "protocol", TARGET_PROTOCOL);
    json_set_text(document, "id", id);
    dispatch->lock = draft ? fs_lock(draft, err) : -1;
    return dispatch->lock >= 0 && fs_publish(draft, dir, err) ? g_steal_pointer(&dispatch) : NULL;
}

bool dispatch_save(const Dispatch *dispatch, GError **err)
{
    g_autofree char *path = fs_join(dispatch->dir, DISPATCH_FILE);
    return json_write_file(path, dispatch->document, JSON_COMPACT, err);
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

Dispatch *dispatch_read(const char *dir, GError **err)
{
    g_autofree char *path = fs_join(dir, DISPATCH_FILE);
    g_autoptr(cJSON) document = json_read_object(path, err);

    if (!document)
        return NULL;
    if (json_int(document, "protocol", 0) != TARGET_PROTOCOL || !json_text(document, "id")) {
        error_set(err, CKX_FAILED,
                  "%s is for protocol %d, but this ckx (%s) speaks protocol %d; use the ckx that "
                  "began the experiment",
                  path, json_int(document, "protocol", 0), PACKAGE_VERSION, TARGET_PROTOCOL);
        return NULL;
    }
    return wrap(dir, g_steal_pointer(&document));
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
        g_autofree char *id = g_path_get_basename(dirs->pdata[i]);
        if (g_strcmp0(id, later_than) > 0)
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

const char *dispatch_id(const Dispatch *dispatch)
{
    return json_text(dispatch->document, "id");
}

const cJSON *dispatch_target(const Dispatch *dispatch, guint share)
{
    return cJSON_GetArrayItem(json_get(dispatch->document, "targets"),
                              json_int(dispatch->shares->pdata[share], "target", 0));
}

static char *recording_id_of(const Dispatch *dispatch, guint share)
{
    return g_strdup_printf("%s" SHARE_SEPARATOR "%05u", dispatch_id(dispatch), share);
}

cJSON *dispatch_order(const Dispatch *dispatch, guint share)
{
    const cJSON *document = dispatch->document, *target = dispatch_target(dispatch, share);
    cJSON *order = json_copy(dispatch->shares->pdata[share]);
    cJSON *header = json_set(order, "header", json_copy(json_get(document, "header")));
    cJSON *part = json_object_in(header, "share");
    g_autofree char *id = recording_id_of(dispatch, share);

    json_set_text(header, "id", id);
    json_set(header, "plan", target_narrow(target, json_get(document, "plan")));
    json_set_text(part, "of", dispatch_id(dispatch));
    json_set_number(part, "number", share);
    json_set_number(part, "count", dispatch->shares->len);
    json_set_text(part, "target", json_text(target, "name"));
    json_set_bool(order, "remote", target_kind(target) == TARGET_SSH);
    json_set_bool(order, "partial", target_kind(target) == TARGET_SLURM);
    for (const char *const *key = WORDS("jobs", "force", "once"); *key; key++)
        json_set_copy(order, *key, json_get(document, *key));
    return order;
}

cJSON *dispatch_secrets(const Dispatch *dispatch, GError **err)
{
    g_autoptr(Bundle) bundle = bundle_read(dispatch->bundle_dir, err);
    return bundle ? bundle_secrets(bundle, err) : NULL;
}

char *dispatch_place(const Dispatch *dispatch, guint share)
{
    return g_strdup_printf("%s/%u", dispatch->dir, share);
}

char *dispatch_recording_dir(const Dispatch *dispatch, guint share, const char *place)
{
    g_autofree char *id = recording_id_of(dispatch, share);
    return fs_join(place, RECORDINGS_DIR, id);
}

bool dispatch_is_home(const Dispatch *dispatch, guint share, const Entry *experiment)
{
    g_autofree char *dir = dispatch_recording_dir(dispatch, share, experiment->path);
    return recording_is_finished(dir);
}

bool dispatch_gather(const Dispatch *dispatch, guint share, const Entry *experiment, GError **err)
{
    g_autofree char *place = dispatch_place(dispatch, share);

    if (!fs_is_dir(place))
        return true;

    g_autoptr(cJSON) order = dispatch_order(dispatch, share);
    g_autoptr(Mirror) mirror = mirror_open(order, experiment->path, err);
    if (!mirror || !relay_recording((Relay){order, place, mirror_sink(mirror), true, NULL}, err) ||
        !mirror_sync(mirror, err))
        return false;
    if (mirror_is_finished(mirror))
        fs_discard(place, NULL);
    return true;
}

static void gather_unless_driven(const char *dir, const Entry *experiment)
{
    g_autoptr(Dispatch) dispatch = dispatch_read(dir, NULL);
    bool free_to_gather = dispatch && dispatch_try_lock(dispatch, experiment, NULL);

    for (guint share = 0; free_to_gather && share < dispatch->shares->len; share++) {
        g_autoptr(GError) failure = NULL;
        if (!dispatch_gather(dispatch, share, experiment, &failure))
            warn("task %u: %s", share, failure->message);
    }
}

void dispatch_gather_all(Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    for (guint i = 0; i < dirs->len; i++)
        gather_unless_driven(dirs->pdata[i], experiment);
}

void dispatch_gather_home(const Store *store)
{
    g_autoptr(GPtrArray) dirs = all_dirs();

    for (guint i = 0; i < dirs->len; i++) {
        g_autoptr(Entry) owner = owner_of(store, dirs->pdata[i]);
        if (owner)
            gather_unless_driven(dirs->pdata[i], owner);
    }
}

bool dispatch_is_awaited(Entry *experiment)
{
    g_autoptr(GPtrArray) dirs = dispatch_dirs(experiment);

    for (guint i = 0; i < dirs->len; i++) {
        g_autoptr(Dispatch) dispatch = dispatch_read(dirs->pdata[i], NULL);
        for (guint share = 0; dispatch && share < dispatch->shares->len; share++) {
            if (!dispatch_is_home(dispatch, share, experiment))
                return true;
        }
    }
    return false;
}
