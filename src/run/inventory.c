#include "run/inventory.h"

#include <string.h>

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/words.h"
#include "bundle/commands.h"
#include "bundle/used.h"
#include "deps/pinned.h"
#include "machine/owners.h"
#include "machine/software.h"
#include "record/recording.h"
#include "run/project.h"
#include "run/touched.h"

/* Of a variant's data. Programs and libraries are hashed whatever their size. */
#define MAX_HASHED_FILE_BYTES ((off_t)64 << 20)
#define MAX_HASHED_BYTES ((off_t)512 << 20)
#define MAX_FILES 10000
/* What a recording keeps unasked. */
#define MAX_KEPT_BYTES ((gint64)128 << 20)
#define CODE (ACCESS_EXEC | ACCESS_LOAD)
#define CONTENT (CODE | ACCESS_READ)

struct Inventory {
    const Session *session;
    Project *project;
    Owners *owners;
    GHashTable *recorded; /* names that have been given to the record */
    GHashTable *folders;  /* likewise */
    GHashTable *code;     /* {path: SHA-256} of what runs ran; NULL for what was made */
    gint64 room;
    char *cache, *work, *checkouts;
};

/* One variant's, while it is taken. */
typedef struct {
    Inventory *inventory;
    const Workload *workload;
    Bundle *more;
    Usage *usage;
    GHashTable *packages; /* {the owners' Software: the usage's} */
    GHashTable *listed;   /* names and real paths */
    off_t hashed_bytes;
} Count;

Inventory *inventory_new(const Session *session, const Bundle *bundle)
{
    Inventory *inventory = g_new(Inventory, 1);
    g_autofree char *checkouts = path_in_cache(CHECKOUTS_DIR), *cache = path_in_cache("");

    *inventory = (Inventory){session,
                             project_new(session, bundle),
                             owners_new(),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             MAX_KEPT_BYTES,
                             fs_real_path(cache),
                             fs_real_path(session->work_dir),
                             fs_real_path(checkouts)};
    return inventory;
}

void inventory_free(Inventory *inventory)
{
    project_free(inventory->project);
    owners_free(inventory->owners);
    g_hash_table_unref(inventory->recorded);
    g_hash_table_unref(inventory->folders);
    g_hash_table_unref(inventory->code);
    g_free(inventory->cache);
    g_free(inventory->work);
    g_free(inventory->checkouts);
    g_free(inventory);
}

static bool is_in(const char *path, const char *dir)
{
    const char *rest = dir ? text_after(path, dir) : NULL;
    return rest && *rest == '/';
}

static void miss(Count *count, char *reason)
{
    if (count->usage->unseen)
        g_free(reason);
    else
        count->usage->unseen = reason;
}

static char *size_and_date(const struct statx *status)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(status->stx_mtime.tv_sec);
    g_autofree char *date = time ? g_date_time_format(time, "%F %T") : NULL;

    return g_strdup_printf("%llu bytes, of %s.%09u", (unsigned long long)status->stx_size,
                           date ? date : "", status->stx_mtime.tv_nsec);
}

char *inventory_version_of(Inventory *inventory, const char *path, const char *like)
{
    struct statx status;

    if (!like || !file_status(path, &status))
        return NULL;
    return is_sha256(like) ? g_strdup(hash_cache_get(inventory->session->hashes, path, NULL))
                           : size_and_date(&status);
}

/* NULL if it is one file too many. */
static char *version_of(Count *count, const TouchedFile *file, const char *name)
{
    off_t size = (off_t)file->status.stx_size;
    bool is_code = file->kinds & CODE;

    if (!is_code && g_hash_table_size(count->listed) > MAX_FILES) {
        miss(count, g_strdup_printf("it reads more than %d files", MAX_FILES));
        return NULL;
    }
    if (!g_utf8_validate(name, -1, NULL)) {
        miss(count, g_strdup("it reads a file whose name is not UTF-8"));
        return NULL;
    }

    bool affordable = is_code || (size <= MAX_HASHED_FILE_BYTES &&
                                  (count->hashed_bytes += size) <= MAX_HASHED_BYTES);
    const char *sum =
        affordable ? hash_cache_get(count->inventory->session->hashes, file->real, NULL) : NULL;
    return sum ? g_strdup(sum) : size_and_date(&file->status);
}

/* One that a build has made is made again by a replay's. */
static bool is_lasting(const Inventory *inventory, const SoftwareEnvironment *environment)
{
    const char *prefix = environment->prefix;
    g_autofree char *package = pinned_package_entry(environment);
    struct statx status;

    return !is_in(prefix, inventory->work) && !is_in(prefix, inventory->checkouts) &&
           (is_in(prefix, inventory->cache) || package || !file_status(prefix, &status) ||
            !was_born_after(&status, inventory->session->opened));
}

static void add_package(Count *count, const TouchedFile *file, const Software *owner, bool lasting)
{
    Software *package = g_hash_table_lookup(count->packages, owner);

    if (!package) {
        package = list_add(&count->usage->software, struct_copy(&software_type, owner));
        package->role = ROLE_OTHER;
        if (!lasting)
            g_clear_pointer(&package->path, g_free);
        g_hash_table_insert(count->packages, (void *)owner, package);
    }
    package->role = MIN(package->role, software_role(file->real, file->kinds, owner));
}

/* So that it is the same on another machine. */
static char *portable_name(const TouchedFile *file, const char *path,
                           const SoftwareEnvironment *environment)
{
    const char *home = g_get_home_dir();

    if (environment && is_in(file->real, environment->prefix))
        return g_strdup(file->real + strlen(environment->prefix) + 1);
    if (file->kinds & CODE)
        return g_path_get_basename(file->real);
    return is_in(path, home) ? g_strconcat("~", path + strlen(home), NULL) : g_strdup(path);
}

static const Software *add_loose_file(Count *count, const TouchedFile *file, const Place *place,
                                      const SoftwareEnvironment *environment)
{
    g_autofree char *name = portable_name(file, place->path, environment);
    char *version = g_hash_table_add(count->listed, g_strdup(file->real)) &&
                            g_utf8_validate(file->real, -1, NULL)
                        ? version_of(count, file, name)
                        : NULL;

    if (!version)
        return NULL;

    Software *software = list_add(&count->usage->software, software_new());
    *software = (Software){g_steal_pointer(&name), version,
                           .role = software_role(file->real, file->kinds, NULL),
                           .path = g_strdup(file->real)};
    return software;
}

static void give_to_record(Count *count, const Place *place, UsedFile used)
{
    Inventory *inventory = count->inventory;

    used.sum = is_sha256(used.sum) ? used.sum : "";
    if (count->more && !place->in_bundle &&
        g_hash_table_add(inventory->recorded, g_strdup(used.name)))
        used_add(count->more, &used, place->is_named, &inventory->room);
}

/* What a run only reads is data, whatever its name. A build is there to make something of sources.
 */
static bool is_code(const TouchedFile *file)
{
    int kinds = file->kinds;
    bool by_build = kinds & ACCESS_PROCESSED && !(kinds & ACCESS_BY_RUN);
    const char *name = fs_last_part(file->path);

    if (kinds & CODE || (kinds & ACCESS_AS_SCRIPT && kinds & ACCESS_READ))
        return true;
    /* Under the filter, a library is only seen to be opened. */
    if (kinds & ACCESS_PROCESSED && strstr(name, ".so") && fs_is_compiled(file->real))
        return true;
    if (kinds & ACCESS_AS_CODE &&
        (g_str_has_suffix(name, ".class") || g_str_has_suffix(name, ".jar") ||
         g_str_has_suffix(name, ".wasm")))
        return true;
    return (by_build || kinds & (ACCESS_AS_CODE | ACCESS_STAT)) &&
           (file_is_source(file->path, file->real) || fs_is_compiled(file->real));
}

static void take_outside_file(Count *count, const TouchedFile *file, const Place *place)
{
    /* PoCL's kernels come from the run's own sources. */
    bool in_cache = is_in(file->path, g_get_user_cache_dir()) &&
                    (!is_code(file) || strstr(file->path, "/pocl/"));

    if (file->kinds & ACCESS_EXEC ||
        (!in_cache && (file->kinds & ACCESS_LOAD || (!is_system_state(file->real) &&
                                                     !file_is_private(file->path, file->real))))) {
        const Software *software = add_loose_file(count, file, place, NULL);
        /* What is hidden or installed is that machine's, and the rest is for a replay to find. */
        bool entry_lists_it = count->workload->program && !(file->kinds & ACCESS_BY_RUN);
        if (software && !entry_lists_it && !is_ambient_path(file->real) &&
            !strstr(file->real, "/.") && !text_after(file->real, "/opt/"))
            give_to_record(count, place,
                           (UsedFile){place->path, file->real, software->version, .needed = false});
    }
}

/* Caches, and what an earlier build left, which a replay's build makes for itself. */
static bool is_derived(const Count *count, const TouchedFile *file)
{
    const Project *project = count->inventory->project;
    bool builds = count->workload->variant->build;

    if (strstr(file->path, "/.git/") || strstr(file->path, "/__pycache__/"))
        return true;
    if (file->kinds & CODE && !builds)
        return false;
    if (project_folder_has(project, file->path, WORDS("CACHEDIR.TAG")))
        return true;
    return builds && (strstr(file->path, "/CMakeFiles/") || g_str_has_suffix(file->path, ".d") ||
                      text_equal(fs_last_part(file->path), "CMakeCache.txt") ||
                      project_folder_has(project, file->path, BUILD_TREE_MARKERS));
}

static void take_project_file(Count *count, const TouchedFile *file, const Place *place)
{
    Project *project = count->inventory->project;
    bool known = place->in_bundle || count->inventory->session->options.bundle;
    bool tracked = !known && project_tracks(project, file->real);
    bool derived = !(tracked || place->in_bundle) && is_derived(count, file);

    /* The header names it already, and the record would otherwise be said to lack it. */
    if (derived && place->is_named && file->kinds & CODE) {
        const char *sum = hash_cache_get(count->inventory->session->hashes, file->real, NULL);
        give_to_record(count, place,
                       (UsedFile){place->name, file->real, sum ? sum : "", .shareable = true});
    }
    if (derived || !(tracked || place->in_bundle || file->kinds & CONTENT || is_code(file)))
        return;
    if (!g_hash_table_add(count->listed, g_strdup(place->name)))
        return;

    g_autofree char *version = version_of(count, file, place->name);
    if (!version)
        return;
    /* Whether make found one of its targets there already makes no difference to what ran. */
    if (!((file->kinds & ACCESS_STAT || (count->workload->variant->build && place->is_named)) &&
          fs_is_compiled(file->real)))
        json_set_new(json_object_at(&count->usage->files), place->name,
                     cJSON_CreateString(version));
    give_to_record(count, place,
                   (UsedFile){place->name, file->real, version, tracked || is_code(file),
                              file->kinds & ACCESS_BY_RUN});
}

static bool is_on_path(const Workload *workload, const char *prefix)
{
    g_auto(GStrv) dirs = text_split(g_environ_getenv(workload->run_environment, "PATH"), ":");
    g_autofree char *bin = fs_join(prefix, "bin");

    WORDS_EACH (dir, dirs) {
        g_autofree char *real = g_path_is_absolute(dir) ? fs_real_path(dir) : NULL;
        if (text_equal(real, bin))
            return true;
    }
    return false;
}

/* With how it was reached, for a replay to reach the restored one likewise. */
static void add_environment(Count *count, const TouchedFile *file,
                            const SoftwareEnvironment *environment)
{
    SoftwareEnvironment *own = list_find(count->usage->environments, environment->prefix);
    const char *rest = file->real + strlen(environment->prefix);

    if (!own) {
        own = list_add(&count->usage->environments,
                       struct_copy(&software_environment_type, environment));
        own->on_path = is_on_path(count->workload, own->prefix);
    }
    if (text_equal(file->path, file->real) || !g_str_has_suffix(file->path, rest))
        return;

    g_autofree char *link = g_strndup(file->path, strlen(file->path) - strlen(rest));
    if (!is_in(link, count->inventory->cache) && g_utf8_validate(link, -1, NULL))
        words_merge(&own->links, WORDS(link));
}

/* A project may lie inside an environment, or be one. */
static const SoftwareEnvironment *environment_of(Count *count, const TouchedFile *file)
{
    const SoftwareEnvironment *environment =
        owners_environment(count->inventory->owners, file->real);

    if (!environment)
        return NULL;

    const char *rest = file->real + strlen(environment->prefix);
    bool installed =
        text_after(rest, "/lib") || text_after(rest, "/bin/") || text_equal(rest, "/pyvenv.cfg");
    if (!installed && project_lies_in(count->inventory->project, environment->prefix))
        return NULL;
    if (is_lasting(count->inventory, environment))
        add_environment(count, file, environment);
    return environment;
}

/* Not what its installer wrote, such as bin/activate, which has the prefix in it. */
static bool is_added_to_environment(const TouchedFile *file, const SoftwareEnvironment *environment)
{
    return file->kinds & ACCESS_LOAD ||
           (file->kinds & ACCESS_EXEC && environment->origin == ORIGIN_CONDA) ||
           (text_after(file->real + strlen(environment->prefix), "/lib") &&
            file_is_source(file->real, file->real));
}

/* As `sed -i` leaves it: what the build or run began with is gone. */
static void take_changed_file(Count *count, const TouchedFile *file, const Place *place)
{
    if (!(file->kinds & ACCESS_REWRITTEN) || !file_is_source(file->path, file->real) ||
        !is_code(file) || is_derived(count, file) || !g_utf8_validate(place->name, -1, NULL))
        return;
    miss(count, g_strdup_printf("%s was changed as it was used", place->name));
    if (count->more && !g_hash_table_contains(count->inventory->recorded, place->name))
        warn("%s was changed as it was used, so the record leaves it out; change a copy instead",
             place->name);
    give_to_record(count, place, (UsedFile){place->name, file->real, "", .needed = false});
}

/* A replay needs the project's folders that were there to be written into, however empty. */
static void take_folders(Count *count)
{
    Inventory *inventory = count->inventory;

    LIST_EACH (const Access, access, count->more ? count->workload->accesses->files : NULL) {
        g_autofree char *given = g_path_get_dirname(access->path),
                        *dir = g_canonicalize_filename(given, NULL);
        struct statx status;
        if (!(access->kinds & ACCESS_WRITE) || strstr(dir, "/.git") ||
            strstr(dir, "/__pycache__") || strstr(dir, "/CMakeFiles") ||
            !g_hash_table_add(inventory->folders, g_strdup(dir)) || !file_status(dir, &status) ||
            was_born_after(&status, inventory->session->opened) ||
            owners_environment(inventory->owners, dir))
            continue;

        g_auto(Place) place = project_locate(inventory->project, dir, dir);
        if (place.kind == PLACE_PROJECT && !text_is_empty(place.name) &&
            !text_equal(dir, inventory->session->caller_dir) &&
            g_utf8_validate(place.name, -1, NULL))
            list_add(&count->more->folders, g_strdup(place.name));
    }
}

/* For inventory_edited_code. */
static void note_code(Inventory *inventory, const TouchedFile *file)
{
    bool made = file_was_made(file, inventory->session->opened);
    const char *sum = g_hash_table_lookup(inventory->session->hashes, file->real);

    if (made)
        g_hash_table_insert(inventory->code, g_strdup(file->real), NULL);
    else if (sum && file->kinds & ACCESS_BY_RUN && is_code(file) &&
             !g_hash_table_contains(inventory->code, file->real))
        g_hash_table_insert(inventory->code, g_strdup(file->real), (char *)sum);
}

static void take_file(Count *count, const TouchedFile *file)
{
    Inventory *inventory = count->inventory;
    const Software *owner = owners_package(inventory->owners, file->real);
    const SoftwareEnvironment *environment =
        file->kinds & CONTENT ? environment_of(count, file) : NULL;
    g_auto(Place) place = project_locate(inventory->project, file->path, file->real);
    char *hidden = software_hides_work(file->real, file->kinds);

    if (hidden)
        miss(count, hidden);
    if (owner && file->kinds & CONTENT)
        add_package(count, file, owner, !environment || is_lasting(inventory, environment));
    if (file_was_made(file, inventory->session->opened)) {
        if (place.kind == PLACE_PROJECT && !place.in_bundle && !environment)
            take_changed_file(count, file, &place);
    } else if (owner || environment) {
        if (file->kinds & CONTENT &&
            (owner ? owners_is_edited(inventory->owners, file->real) && !is_system_state(file->real)
                   : is_added_to_environment(file, environment)))
            add_loose_file(count, file, &place, environment);
    } else if (place.kind == PLACE_PROJECT &&
               !(file->kinds & CODE && !place.in_bundle && is_ambient_path(file->real) &&
                 !project_lies_in(inventory->project, "/usr"))) {
        take_project_file(count, file, &place);
    } else if (place.kind != PLACE_OF_CKX && file->kinds & CONTENT) {
        take_outside_file(count, file, &place);
    }
}

/* A path that no package owns costs a whole pass over dpkg's lists. */
static bool may_be_owned(Inventory *inventory, const TouchedFile *file)
{
    const char *path = file->real;

    if (!(file->kinds & CONTENT))
        return false;
    if (strstr(path, "-packages/") || owners_environment(inventory->owners, path))
        return true;
    if (is_in(path, inventory->cache) || file_was_made(file, inventory->session->opened) ||
        text_after(path, "/etc/") || g_str_has_suffix(path, ".cache") ||
        g_str_has_suffix(path, "/locale-archive"))
        return false;
    if (is_ambient_path(path) || text_after(path, "/opt/"))
        return true;

    /* pip can install into any folder. In the project, that goes into the record as it is. */
    g_auto(Place) place = project_locate(inventory->project, file->path, path);
    return place.kind == PLACE_OUTSIDE &&
           (file->kinds & ACCESS_LOAD || g_str_has_suffix(path, ".py"));
}

static void look_up_owners(Inventory *inventory, const GPtrArray *files)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();

    LIST_EACH (const TouchedFile, file, files) {
        if (may_be_owned(inventory, file))
            g_ptr_array_add(paths, file->real);
    }
    owners_look_up(inventory->owners, paths);
}

Usage *inventory_take(Inventory *inventory, const Workload *workload, Bundle *more)
{
    g_autoptr(GPtrArray) files = touched_files(workload->accesses);
    g_autoptr(GHashTable) packages = g_hash_table_new(NULL, NULL),
                          listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Count count = {inventory, workload, more, usage_new(), packages, listed, 0};

    count.usage->unseen = g_strdup(workload->accesses->unseen);
    look_up_owners(inventory, files);
    LIST_EACH (const TouchedFile, file, files) {
        take_file(&count, file);
        note_code(inventory, file);
    }
    take_folders(&count);
    if (count.usage->software)
        g_ptr_array_sort(count.usage->software, software_compare);
    return count.usage;
}

char *inventory_live_file(Inventory *inventory, const Workload *workload)
{
    g_autoptr(GPtrArray) files = workload->revision ? touched_files(workload->accesses) : NULL;

    LIST_EACH (const TouchedFile, file, files) {
        bool is_built = file->kinds & CODE && file->kinds & ACCESS_BY_RUN &&
                        fs_is_compiled(file->real) &&
                        !owners_environment(inventory->owners, file->real);
        char *name =
            file->kinds & CONTENT && !(file->kinds & ACCESS_WRITE)
                ? project_differs_from_revision(inventory->project, workload, file->real, is_built)
                : NULL;
        if (name)
            return name;
    }
    return NULL;
}

const char *inventory_edited_code(const Inventory *inventory)
{
    GHashTableIter each;
    char *path, *then;
    struct statx status;

    g_hash_table_iter_init(&each, inventory->code);
    while (g_hash_table_iter_next(&each, (void **)&path, (void **)&then)) {
        g_autofree char *now = then && file_status(path, &status) &&
                                       was_changed_after(&status, inventory->session->opened)
                                   ? hash_file(path, NULL)
                                   : NULL;
        if (now && !text_equal(now, then))
            return path;
    }
    return NULL;
}
