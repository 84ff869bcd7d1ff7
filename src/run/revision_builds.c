#include "run/revision_builds.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/placeholders.h"
#include "base/words.h"
#include "build/inputs.h"
#include "link/kept.h"
#include "record/recording.h"
#include "secret/secrets.h"

#define MANIFEST_FILE "build.json"
#define OWNER_LINK "owner"
/* What a build fetches from the network is not seen, so none is trusted for long. */
#define LONGEST_LIFE_SECONDS (20 * 3600)
#define MOST_BYTES ((guint64)10 << 30)
/* They change from one command to the next, and builds do not go by them. */
#define PASSING_VARIABLES "^(_|PWD|OLDPWD|SHLVL)="

typedef struct {
    double made; /* in seconds since 1970 */
    gint64 bytes;
    cJSON *inputs;  /* {path: stamp}, of what it read elsewhere */
    cJSON *written; /* as the workload's */
    GPtrArray *written_outside;
} RevisionBuild;
DECLARE_STRUCT(RevisionBuild, revision_build)
const StructType revision_build_type =
    STRUCT_TYPE(RevisionBuild, {FIELD(RevisionBuild, made)}, {FIELD(RevisionBuild, bytes)},
                {FIELD(RevisionBuild, inputs)}, {FIELD(RevisionBuild, written)},
                {FIELD(RevisionBuild, written_outside)});

static double now(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

/* A build may read any variable, so all count. */
static cJSON *ingredients_of(const Session *session, const Workload *workload)
{
    cJSON *all = cJSON_CreateArray(), *inherited = json_push_object(all);

    WORDS_EACH (variable, workload->environment) {
        if (!g_regex_match_simple(PASSING_VARIABLES, variable, G_REGEX_RAW, 0))
            json_set_bool(inherited, variable, true);
    }
    json_remove(json_push(all, json_copy(workload->variant->settings)), "rev");
    json_push(all, session->included ? json_copy(session->included) : cJSON_CreateObject());
    json_push_format(all, "%s %s %s %s %s", PACKAGE_VERSION, workload->revision->commit,
                     workload->revision->tree, session->revisions->folder, session->caller_dir);
    /* The level's name is no part of the build, unless the build asks for it. */
    if (strstr(workload->variant->build, "{rev"))
        json_push_text(all, workload->variant->rev);
    return all;
}

static bool holds_known_secret(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const char *data = file ? g_mapped_file_get_contents(file) : NULL;
    const Secret *secret;

    for (guint i = 0; data && (secret = known_at(concealer_known(secrets()), i)); i++) {
        if (memmem(data, g_mapped_file_get_length(file), secret->value, strlen(secret->value)))
            return true;
    }
    return false;
}

/* One that the plan gives it may be there in any form. Of the caller's, only the value is sought.
 */
static bool may_hold_secrets(const Workload *workload)
{
    g_autoptr(cJSON) names = cJSON_CreateObject();
    g_autofree char *log = fs_join(workload->dir, "build.log");
    g_autoptr(GList) written = g_hash_table_get_keys(workload->written);

    placeholders_list_json(workload->variant->settings, names);
    for (const GList *path = written; path; path = path->next) {
        if (holds_known_secret(path->data))
            return true;
    }
    return json_first(names) || holds_known_secret(log);
}

/* A slot is its session's for as long as that one's working folder has the link to it. */
static bool is_taken(const char *slot)
{
    g_autofree char *owner = fs_join(slot, OWNER_LINK), *link = g_file_read_link(owner, NULL);
    return link && fs_is_present(link);
}

static void empty_slot(const char *slot)
{
    WORDS_EACH (name, WORDS(MANIFEST_FILE, "built", LINKS_DIR)) {
        g_autofree char *path = fs_join(slot, name);
        fs_remove_tree(path, NULL);
    }
}

static RevisionBuild *load(const char *slot)
{
    g_autofree char *path = fs_join(slot, MANIFEST_FILE);
    g_autoptr(cJSON) json = json_read_object(path, NULL);
    return json ? revision_build_read(json) : NULL;
}

static bool is_recent(const RevisionBuild *build)
{
    return build && build->made <= now() && now() - build->made < LONGEST_LIFE_SECONDS;
}

/* Drops the builds that have expired, and returns the size of the rest. The cache is locked. */
static guint64 tidy(const char *cache)
{
    g_autoptr(GPtrArray) names = fs_list(cache);
    guint64 bytes = 0;

    LIST_EACH (const char, name, names) {
        g_autofree char *slot = fs_join(cache, name);
        g_autoptr(RevisionBuild) build = load(slot);
        if (is_recent(build))
            bytes += (guint64)MAX(build->bytes, 0);
        else if (!fs_is_draft(slot) && !is_taken(slot))
            fs_discard(slot, NULL);
    }
    return bytes;
}

/* Variants that are built alike, and sessions that overlap, each get the next free slot. */
static char *take_slot(const char *cache, cJSON *ingredients, const char *link)
{
    char *slot = NULL;

    do {
        json_push_text(ingredients, "");

        g_autofree char *key = uid_from_json(ingredients);
        g_free(slot);
        slot = fs_join(cache, key);
    } while (is_taken(slot));

    g_autofree char *work = fs_join(slot, "work"), *owner = fs_join(slot, OWNER_LINK);
    if (!(fs_make_dirs(slot, NULL) && chmod(slot, S_IRWXU) == 0 && fs_remove_tree(work, NULL) &&
          fs_remove_tree(owner, NULL) && symlink(link, owner) == 0 && symlink(slot, link) == 0))
        g_clear_pointer(&slot, g_free);
    return slot;
}

void revision_build_claim(const Session *session, Workload *workload)
{
    if (!workload->revision || !workload->variant->build || workload->program ||
        session->options.bundle || session->options.dry_run || fs_is_dir(workload->dir))
        return;

    g_autofree char *cache = path_in_cache(CHECKOUTS_DIR),
                    *link = g_strconcat(workload->dir, ".slot", NULL);
    g_autoptr(cJSON) ingredients = ingredients_of(session, workload);
    g_auto(Fd) lock = fs_make_dirs(session->work_dir, NULL) && fs_make_dirs(cache, NULL)
                          ? fs_lock(cache, NULL)
                          : -1;

    /* A resumed variant goes on where it was. */
    workload->cached = g_file_read_link(link, NULL);
    if (!workload->cached && lock >= 0)
        workload->cached = take_slot(cache, ingredients, link);
    if (!workload->cached)
        return;
    g_free(workload->dir);
    workload->dir = fs_join(workload->cached, "work");
}

bool revision_build_restore(const Session *session, Workload *workload)
{
    if (!workload->cached)
        return false;

    g_autoptr(RevisionBuild) build = load(workload->cached);
    g_autofree char *built = fs_join(workload->cached, "built");
    g_autoptr(Scratch) scratch = is_recent(build) && stamps_hold(build->inputs)
                                     ? scratch_new(session->work_dir, NULL)
                                     : NULL;
    g_autofree char *copy = scratch ? fs_join(scratch, "work") : NULL;
    if (!copy || !fs_copy_exactly(built, copy, NULL) || !fs_remove_tree(workload->dir, NULL) ||
        !fs_publish(copy, workload->dir, NULL)) {
        empty_slot(workload->cached);
        return false;
    }
    notice("Using the earlier build of %s", workload->variant->name);
    workload->written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    JSON_EACH (file, build->written) {
        if (file->string && file->valuestring)
            g_hash_table_insert(workload->written, g_strdup(file->string),
                                g_strdup(file->valuestring));
    }
    workload->written_outside = list_copy(NULL, build->written_outside);
    return true;
}

static bool is_outside(const char *path, GStrv own)
{
    WORDS_EACH (folder, own) {
        if (text_after(path, folder))
            return false;
    }
    return true;
}

/* A file that appears may change a build as much as one that it read: it may hide a header. */
static void note_outside(const Session *session, const Workload *workload, RevisionBuild *build)
{
    g_autofree char *cache = path_in_cache(CHECKOUTS_DIR), *real_cache = fs_real_path(cache);
    g_auto(GStrv) folders = text_split(g_environ_getenv(workload->run_environment, "PATH"), ":"),
                  own = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Inputs inputs = {json_object_at(&build->inputs), .started = session->opened};

    words_merge(&own, WORDS("/proc/", "/sys/", "/dev/", session->work_dir, cache, real_cache));
    LIST_EACH (const Access, access, workload->accesses->files) {
        if (!is_outside(access->path, own) || fs_is_dir(access->path) ||
            !g_hash_table_add(seen, access->path))
            continue;
        if (!(access->kinds & ACCESS_WRITE))
            inputs_add(&inputs, access->path);
        else if (fs_is_present(access->path))
            list_add(&build->written_outside, g_strdup(access->path));
    }
    LIST_EACH (char, path, workload->lookups) {
        if (is_outside(path, own) && g_hash_table_add(seen, path))
            inputs_add(&inputs, path);
    }
    WORDS_EACH (folder, folders) {
        if (g_path_is_absolute(folder) && is_outside(folder, own))
            stamps_add(inputs.stamps, folder);
    }
}

static void add_written(void *path, void *digest, void *written)
{
    json_set_new(written, path, cJSON_CreateString(digest));
}

void revision_build_keep(const Session *session, Workload *workload)
{
    if (!workload->cached || workload->accesses->unseen || workload->revision->dirty ||
        may_hold_secrets(workload))
        return;

    g_autofree char *cache = path_in_cache(CHECKOUTS_DIR),
                    *built = fs_join(workload->cached, "built"),
                    *manifest = fs_join(workload->cached, MANIFEST_FILE);
    g_autoptr(RevisionBuild) build = revision_build_new();
    g_auto(Fd) lock = fs_lock(cache, NULL);
    build->made = now();
    build->bytes = (gint64)fs_tree_bytes(workload->dir);
    if (lock < 0 || tidy(cache) + (guint64)build->bytes > MOST_BYTES)
        return;
    fd_close(fd_steal(&lock));
    note_outside(session, workload, build);
    g_hash_table_foreach(workload->written, add_written, json_object_at(&build->written));
    workload->written_outside = list_copy(NULL, build->written_outside);

    /* The manifest goes last, so half a copy is never used. */
    g_autoptr(cJSON) json = revision_build_json(build);
    if (!fs_copy_exactly(workload->dir, built, NULL) || !fs_sync_tree(workload->cached, NULL) ||
        !json_write_file(manifest, json, JSON_COMPACT, NULL))
        fs_remove_tree(built, NULL);
}

void revision_build_check_run(const Workload *workload)
{
    const Accesses *accesses = workload->accesses;
    bool uses_them = accesses->unseen && list_length(workload->written_outside);

    LIST_EACH (const Access, access, workload->written_outside ? accesses->files : NULL) {
        LIST_EACH (const char, written,
                   access->kinds & ACCESS_BY_RUN ? workload->written_outside : NULL) {
            const char *rest = text_after(access->path, written);
            uses_them = uses_them || (rest && (!*rest || *rest == '/'));
        }
    }
    if (!uses_them)
        return;

    g_autofree char *manifest = fs_join(workload->cached, MANIFEST_FILE);
    fs_remove_tree(manifest, NULL);
}
