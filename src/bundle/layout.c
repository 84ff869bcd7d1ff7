#include "bundle/layout.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/words.h"
#include "build/sources.h"
#include "bundle/downloads.h"
#include "bundle/lacking.h"
#include "bundle/outside.h"
#include "record/kept.h"
#include "redact/identity.h"
#include "store/alias.h"
#include "store/find.h"

/*
 * A bundle has no dates, and make would take an old build that was laid out last for a fresh one.
 * So what is compiled is older than what a command only names, and that than what is included.
 */
#define DATE_OF_COMPILED 946684800 /* the start of 2000 */
#define DATE_OF_NAMED (DATE_OF_COMPILED + 3600)

typedef struct {
    Bundle *bundle;
    const Store *store; /* the user's */
    char *root;         /* stands for / */
    bool quiet;
} Layout;

typedef struct {
    const char *group, *name, *sum;
    const char *target;
    const char *home; /* where the file would be on this machine without the bundle; may be NULL */
} Piece;

static bool has_sum(const char *path, const char *sum)
{
    g_autofree char *actual = path && fs_is_file(path) && *sum ? hash_file(path, NULL) : NULL;
    return text_equal(actual, sum);
}

static bool backdate(const char *path, time_t when, GError **err)
{
    return utime(path, &(struct utimbuf){when, when}) == 0 ||
           fail_errno(err, "cannot create %s", path);
}

static bool lay(const char *source, const char *target, bool may_link, GError **err)
{
    g_autofree char *dir = g_path_get_dirname(target), *real = fs_real_path(source);

    if (!fs_make_dirs(dir, err))
        return false;
    if (fs_is_compiled(source))
        return fs_copy_file(source, target, err) && backdate(target, DATE_OF_COMPILED, err);
    if (!may_link || fs_size(source) <= LARGE_FILE_BYTES)
        return fs_copy_file(source, target, err);
    return (real && symlink(real, target) == 0) || fail_errno(err, "cannot create %s", target);
}

bool lay_file(const char *source, const char *target, GError **err)
{
    return lay(source, target, true, err);
}

/* A run may write to its input, so it gets a copy of whatever a record keeps. */
static bool may_link(const Bundle *bundle, const Piece *piece, const char *source)
{
    return !bundle->sources_dir || !text_after(source, bundle->sources_dir) ||
           (bundle->was_sent && !bundle_carries(bundle, piece->group, piece->name, piece->sum));
}

/* A file takes its name only when whole, since a later session keeps whatever is there. */
static bool put(const Bundle *bundle, const Piece *piece, const char *source, GError **err)
{
    g_autofree char *dir = g_path_get_dirname(piece->target), *draft = fs_join(dir, ".ckx-piece");
    bool named = text_equal(piece->group, BUNDLE_NAMED);
    bool executable = bundle->modes_unlisted || named || text_equal(piece->group, BUNDLE_UNTRACKED)
                          ? fs_is_program(source)
                          : json_has_text(json_get(bundle->executable, piece->group), piece->name);

    unlink(draft);
    if (!lay(source, draft, may_link(bundle, piece, source), err))
        return false;
    /* What a link leads to is the user's own file. */
    if (!g_file_test(draft, G_FILE_TEST_IS_SYMLINK)) {
        if (chmod(draft, executable ? 0755 : 0644) != 0)
            return fail_errno(err, "cannot create %s", draft);
        if (named && !fs_is_compiled(source) && !backdate(draft, DATE_OF_NAMED, err))
            return false;
    }
    return rename(draft, piece->target) == 0 || fail_errno(err, "cannot create %s", piece->target);
}

/* In an archive, /home/anon1/job.sh may be this user's own ~/job.sh. */
static char *find_behind_stand_in(const Piece *piece)
{
    g_autofree char *path = identity_find_here(piece->home);
    return !*piece->sum || has_sum(path, piece->sum) ? g_steal_pointer(&path) : NULL;
}

/* *source stays NULL if the file is nowhere. */
static bool find_source(const Bundle *bundle, const Piece *piece, char **source, GError **err)
{
    const char *bound = bundle_binding(bundle, piece->group, piece->name);
    g_autofree char *kept = *piece->sum ? bundle_content(bundle, piece->sum) : NULL;
    g_autofree char *in_cwd = g_canonicalize_filename(piece->name, NULL);

    if (bound && !fs_is_file(bound))
        return fail_usage(err, "--bind=%s: there is no file %s", piece->name, bound);
    if (bound && *piece->sum && !has_sum(bound, piece->sum))
        return fail(err, "--bind=%s: %s is not the recorded file, whose SHA-256 is %s", piece->name,
                    bound, piece->sum);
    if (!bound && kept && !has_sum(kept, piece->sum))
        return fail(err, "%s is damaged: it is not the recorded content of %s (%s)", kept,
                    piece->name, piece->group);
    if (bound || kept)
        *source = g_strdup(bound ? bound : kept);
    else if (*piece->sum ? has_sum(in_cwd, piece->sum) : fs_is_file(in_cwd))
        *source = g_steal_pointer(&in_cwd);
    else if (has_sum(piece->home, piece->sum))
        *source = g_strdup(piece->home);
    else if (piece->home && *piece->sum)
        *source = find_behind_stand_in(piece);
    return true;
}

static char *explain_absence(const Bundle *bundle, const Piece *piece)
{
    double bytes = json_number(bundle->large, piece->sum);
    g_autofree char *size = bytes > 0 && bytes < 1e18 ? g_format_size((guint64)bytes) : NULL;
    g_autofree char *label = bundle_label(bundle, piece->group, piece->name),
                    *quoted = shell_quote(label);

    if (!bundle->replay_of)
        return g_strdup_printf("this machine lacks %s; send it with --include=%s", piece->name,
                               quoted);
    return g_strdup_printf("the record %s %s (%s%s%s%s); give a copy with --bind=%s=PATH",
                           size ? "only names" : "lacks", piece->name, size ? size : "",
                           size ? ", " : "", *piece->sum ? "SHA-256 " : "too large to hash",
                           piece->sum, quoted);
}

/* A file that is there already belongs to the session that is being resumed. */
static bool place(const Layout *layout, const Piece *piece, GError **err)
{
    g_autofree char *source = NULL;

    if (fs_exists(piece->target))
        return true;
    if (!find_source(layout->bundle, piece, &source, err))
        return false;
    if (source)
        return put(layout->bundle, piece, source, err);
    /* The checkout may yet find it among git's objects, and speaks up if it does not. */
    if (text_equal(piece->group, BUNDLE_UNTRACKED))
        return true;

    g_autofree char *why = explain_absence(layout->bundle, piece);
    bool withheld = bundle_withholds(layout->bundle, piece->group, piece->name);
    if (withheld && !layout->quiet)
        warn("a file that looked private was left out: %s", why);
    if (text_equal(piece->group, BUNDLE_INCLUDED) || text_after(piece->group, "dataset:") ||
        list_has_text(layout->bundle->needed, piece->name))
        json_set_text(layout->bundle->missing, piece->name, why);
    else if (!text_equal(piece->group, BUNDLE_NAMED))
        return withheld || fail(err, "%s: %s", piece->group, why);
    else if (!layout->quiet)
        warn("a command names a file that was not included: %s", why);
    return true;
}

static bool make_folders(const Layout *layout, GError **err)
{
    LIST_EACH (const char, name, layout->bundle->folders) {
        g_autofree char *home = g_canonicalize_filename(name, layout->bundle->directory);
        g_autofree char *target = fs_join(layout->root, home);
        if (!fs_make_dirs(target, err))
            return false;
    }
    return true;
}

static bool place_inputs(const Layout *layout, const char *group, GError **err)
{
    Bundle *bundle = layout->bundle;

    JSON_EACH (file, bundle_group(bundle, group)) {
        g_autofree char *home = g_canonicalize_filename(file->string, bundle->directory);
        g_autofree char *target = fs_join(layout->root, home);
        Piece piece = {group, file->string, file->valuestring, target, home};
        /* Such a path may be part of an installation, and means whatever this machine has there. */
        bool in_place = text_equal(group, BUNDLE_NAMED) && g_path_is_absolute(file->string) &&
                        !json_get(bundle->bindings, file->string);
        if (in_place && fs_exists(home))
            continue;

        g_autofree char *own = in_place ? find_behind_stand_in(&piece) : NULL;
        if (!own && !place(layout, &piece, err))
            return false;
        if (own || (fs_exists(target) && !text_equal(group, BUNDLE_UNTRACKED)))
            json_set_new(bundle->placed, home, cJSON_CreateString(own ? own : target));
    }
    return true;
}

/* The bundle has a dataset's files in its entry. Returns the folder that the entry names. */
static char *take_dataset_path(const char *entry_dir, GError **err)
{
    g_autofree char *path = fs_join(entry_dir, DESCRIPTION_FILE);
    g_autoptr(cJSON) meta = json_read_object(path, err);
    g_autofree char *folder = g_strdup(json_text_or(meta, "dataset_path", "."));

    json_remove(meta, "dataset_path");
    return meta && json_write_file(path, meta, JSON_INDENT, err) ? g_steal_pointer(&folder) : NULL;
}

static bool place_entry(const Layout *layout, const cJSON *group, GError **err)
{
    const Bundle *bundle = layout->bundle;
    g_autoptr(Cid) cid = cid_parse(group->string, NULL);
    g_autoptr(Entry) namesake = store_find(layout->store, cid, NULL);
    g_autofree char *module_dir = fs_join(bundle->repo.path, cid->module);
    g_autofree char *dir = fs_join(module_dir, cid->entry);
    g_autofree char *home_dir = namesake ? g_strdup(namesake->path) : NULL;
    const char *uid = json_text_or(bundle->uids, group->string, "");

    JSON_EACH (file, group) {
        g_autofree char *target = fs_join(dir, file->string);
        g_autofree char *home = home_dir ? fs_join(home_dir, file->string) : NULL;
        if (!place(layout, &(Piece){group->string, file->string, file->valuestring, target, home},
                   err))
            return false;
        if (!text_equal(cid->module, "dataset") || !text_equal(file->string, DESCRIPTION_FILE))
            continue;

        g_autofree char *folder = take_dataset_path(dir, err), *before = home_dir;
        home_dir = folder ? g_canonicalize_filename(folder, before ? before : dir) : NULL;
        if (!folder)
            return false;
    }
    return outside_supply(bundle, group, dir, layout->root, layout->quiet || !bundle->replay_of,
                          err) &&
           (!is_uid(uid) || alias_write(module_dir, cid->entry, uid, err));
}

static bool is_provider(const cJSON *group)
{
    return strchr(group->string, ':') && !text_after(group->string, "program:") &&
           !text_after(group->string, "dataset:");
}

/* Then the packages that are installed here serve, and nothing is built a second time. */
static bool providers_are_present(const Layout *layout)
{
    JSON_EACH (group, layout->bundle->files) {
        g_autoptr(Cid) cid = is_provider(group) ? cid_parse(group->string, NULL) : NULL;
        g_autoptr(Entry) entry = cid ? store_find(layout->store, cid, NULL) : NULL;
        g_autoptr(cJSON) digest = entry ? sources_digest(entry, NULL) : NULL;
        if (cid && !(digest && repo_is_trusted(entry->repo) && json_equal(digest, group)))
            return false;
    }
    return !downloads_differ_here(layout->bundle, layout->store);
}

static bool place_entries(const Layout *layout, GError **err)
{
    const Bundle *bundle = layout->bundle;
    bool present = providers_are_present(layout);

    JSON_EACH (group, bundle->files) {
        if (strchr(group->string, ':') && !(present && is_provider(group)) &&
            !place_entry(layout, group, err))
            return false;
    }
    JSON_EACH (file, bundle_group(bundle, BUNDLE_NEIGHBOURS)) {
        g_autofree char *target = fs_join(bundle->repo.path, file->string);
        if (!place(layout, &(Piece){BUNDLE_NEIGHBOURS, file->string, file->valuestring, target, 0},
                   err))
            return false;
    }
    return true;
}

static bool bind_if_found(Bundle *bundle, const char *group, cJSON *file, GError **err)
{
    bool bound = bundle_binding(bundle, group, file->string),
         named = text_equal(group, BUNDLE_NAMED);
    g_autofree char *home = g_canonicalize_filename(file->string, bundle->directory);
    g_autofree char *kept = bundle_content(bundle, file->valuestring), *source = NULL;
    Piece piece = {group, file->string, file->valuestring, NULL, home};

    if (!bound && (named ? !*piece.sum || g_path_is_absolute(piece.name) : kept != NULL))
        return true;
    if (!find_source(bundle, &piece, &source, err))
        return false;

    g_autofree char *label = bundle_label(bundle, group, piece.name);
    json_set_text(bundle->bindings, label, source);
    if (*piece.sum)
        return true;

    /* Files travel under their hashes. */
    g_autofree char *sum = hash_file(source, err);
    return sum && cJSON_SetValuestring(file, sum);
}

bool bundle_bind_local_files(Bundle *bundle, GError **err)
{
    if (!bundle_check_bindings(bundle, true, err))
        return false;
    JSON_EACH (group, bundle->files) {
        JSON_EACH (file, group) {
            if (!bind_if_found(bundle, group->string, file, err))
                return false;
        }
    }
    return true;
}

/* The repo is named after its packages, so that bundles which share them share their builds. */
static void make_store(Bundle *bundle, const Store *store, const char *top)
{
    g_autoptr(cJSON) providers = cJSON_CreateObject();

    JSON_EACH (group, bundle->files)
        json_set_copy(providers, group->string, is_provider(group) ? group : NULL);
    json_set_copy(providers, BUNDLE_DOWNLOADS, bundle_group(bundle, BUNDLE_DOWNLOADS));
    if (bundle->store.repos) {
        g_ptr_array_unref(bundle->store.repos);
        g_free(bundle->repo.path);
    } else {
        bundle->repo.uid = uid_from_json(providers);
        bundle->repo.name = g_strconcat(BUNDLED_REPO_PREFIX, bundle->repo.uid, NULL);
        bundle->repo.bundled = true;
    }
    bundle->repo.path = fs_join(top, "repo");
    bundle->store = (Store){.repos = g_ptr_array_new(), .local = store->local};
    g_ptr_array_add(bundle->store.repos, &bundle->repo);
    g_ptr_array_extend(bundle->store.repos, store->repos, NULL, NULL);
    cJSON_Delete(bundle->placed);
    cJSON_Delete(bundle->missing);
    bundle->placed = cJSON_CreateObject();
    bundle->missing = cJSON_CreateObject();
}

char *bundle_lay_out(Bundle *bundle, const Store *store, const char *top, bool quiet, GError **err)
{
    g_autofree char *root = fs_join(top, "files"), *folder = fs_join(root, bundle->directory);
    Layout layout = {bundle, store, root, quiet};

    make_store(bundle, store, top);
    /* The entries come last, since they may be pointed at inputs. */
    if (!bundle_check_bindings(bundle, false, err) || !fs_make_dirs(folder, err) ||
        !make_folders(&layout, err) || !place_inputs(&layout, BUNDLE_INCLUDED, err) ||
        !place_inputs(&layout, BUNDLE_USED, err) || !place_inputs(&layout, BUNDLE_NAMED, err) ||
        !place_inputs(&layout, BUNDLE_UNTRACKED, err) || !place_entries(&layout, err) ||
        !bundle_offer_downloads(bundle, err))
        return NULL;
    return g_canonicalize_filename(folder, NULL);
}

static bool unpack_downloads(const Bundle *bundle, const char *top, GError **err)
{
    JSON_EACH (file, bundle_group(bundle, BUNDLE_DOWNLOADS)) {
        g_autofree char *kept = bundle_content(bundle, file->valuestring);
        g_autofree char *target = fs_join(top, BUNDLE_DOWNLOADS, file->string);
        if (kept && !lay(kept, target, false, err))
            return false;
    }
    return true;
}

bool bundle_unpack(Bundle *bundle, const Store *store, const char *dir, GError **err)
{
    g_autofree char *whole = g_canonicalize_filename(dir, NULL),
                    *parent = g_path_get_dirname(whole);

    if (fs_is_present(whole))
        return fail(err, "%s exists already; name a new folder", dir);

    /* With no repo to compare with, every package is written out. */
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(Scratch) draft = scratch_new(parent, err);
    g_autofree char *folder =
        draft ? bundle_lay_out(bundle, &(Store){.repos = none, .local = store->local}, draft, false,
                               err)
              : NULL;
    g_autofree char *path = folder ? fs_join(draft, "plan.json") : NULL;
    return folder && unpack_downloads(bundle, draft, err) &&
           json_write_file(path, bundle->plan, JSON_INDENT, err) && fs_publish(draft, whole, err);
}
