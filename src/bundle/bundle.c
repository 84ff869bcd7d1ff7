/* A bundle's description, and its two homes: a folder, and a recording. */
#include "bundle/bundle.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/listing.h"
#include "base/notice.h"
#include "base/placeholders.h"
#include "base/text.h"
#include "bundle/contents.h"
#include "bundle/inputs.h"
#include "bundle/revisions.h"
#include "deps/need.h"
#include "record/experiment.h"
#include "run/calibration.h"
#include "run/references.h"

#define BUNDLE_FILE "bundle.json"
#define BUNDLE_FORMAT 1

Bundle *bundle_new(const cJSON *plan, const char *directory)
{
    Bundle *bundle = g_new(Bundle, 1);

    *bundle = (Bundle){.description = cJSON_CreateObject(),
                       .bindings = cJSON_CreateObject(),
                       .overrides = cJSON_CreateObject(),
                       .only = cJSON_CreateArray(),
                       .paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    json_set_copy(bundle->description, "plan", plan);
    json_set_text(bundle->description, "directory", directory);
    return bundle;
}

void bundle_free(Bundle *bundle)
{
    cJSON_Delete(bundle->description);
    cJSON_Delete(bundle->bindings);
    cJSON_Delete(bundle->overrides);
    cJSON_Delete(bundle->only);
    cJSON_Delete(bundle->placed);
    cJSON_Delete(bundle->missing);
    g_hash_table_unref(bundle->paths);
    g_clear_pointer(&bundle->store.repos, g_ptr_array_unref);
    g_free(bundle->sources_dir);
    scratch_free(bundle->scratch);
    g_free(bundle->repo.name);
    g_free(bundle->repo.uid);
    g_free(bundle->repo.path);
    g_free(bundle);
}

const char *bundle_directory(const Bundle *bundle)
{
    return json_text(bundle->description, "directory");
}

Plan *bundle_plan(const Bundle *bundle, GError **err)
{
    return plan_parse(json_get(bundle->description, "plan"), "the recorded plan", err);
}

cJSON *bundle_group(const Bundle *bundle, const char *group)
{
    return json_at(bundle->description, "files", group, NULL);
}

void bundle_withhold(Bundle *bundle, const char *group, const char *name)
{
    json_push_text(json_list_in(json_object_in(bundle->description, "withheld"), group), name);
}

bool bundle_withholds(const Bundle *bundle, const char *group, const char *name)
{
    return text_equal(group, BUNDLE_UNTRACKED) ||
           json_has_text(json_at(bundle->description, "withheld", group, NULL), name);
}

void bundle_tell_of_withheld(const Bundle *bundle)
{
    g_autoptr(cJSON) untracked = cJSON_CreateArray();

    JSON_EACH (group, json_get(bundle->description, "withheld")) {
        g_autofree char *list = list_briefly(group);
        if (strchr(group->string, ':'))
            notice("The record leaves out what looks private in %s: %s", group->string, list);
        else if (text_equal(group->string, BUNDLE_INCLUDED))
            notice("The record leaves out what looks private: %s. --include=FILE keeps one.", list);
    }
    JSON_EACH (file, bundle_group(bundle, BUNDLE_UNTRACKED))
        json_push_text(untracked, file->string);

    g_autofree char *list = list_briefly(untracked);
    if (*list)
        notice("The record leaves out uncommitted files that are no sources: %s. --include=FILE "
               "keeps one.",
               list);
}

/* A dataset's files are all named by its description. */
static bool is_private_in_entry(const char *group, const char *name, const char *path)
{
    if (!strchr(group, ':') || text_after(group, "dataset:") || !g_str_has_suffix(path, name))
        return false;

    g_autofree char *dir = g_strndup(path, strlen(path) - strlen(name));
    return entry_file_is_private(dir, name);
}

void bundle_add_file(Bundle *bundle, const char *group, const char *name, const char *path,
                     const char *sum)
{
    cJSON *description = bundle->description;

    json_set_new(json_object_in(json_object_in(description, "files"), group), name,
                 cJSON_CreateString(sum));
    if (text_equal(group, BUNDLE_NAMED) || text_equal(group, BUNDLE_UNTRACKED))
        return;
    if (is_private_in_entry(group, name, path))
        bundle_withhold(bundle, group, name);
    if (fs_is_program(path))
        json_push_text(json_list_in(json_object_in(description, "executable"), group), name);
    if (fs_size(path) > BUNDLE_MAX_KEPT_BYTES)
        json_set_number(json_object_in(description, "large"), sum, (double)fs_size(path));
    g_hash_table_insert(bundle->paths, g_strdup(sum), g_strdup(path));
}

char *bundle_content(const Bundle *bundle, const char *sum)
{
    g_autofree char *kept = bundle->sources_dir ? fs_join(bundle->sources_dir, sum) : NULL;
    return g_strdup(kept && fs_is_file(kept) ? kept : g_hash_table_lookup(bundle->paths, sum));
}

void bundle_add_lacking(const Bundle *bundle, cJSON *lacking)
{
    JSON_EACH (group, json_get(bundle->description, "files")) {
        JSON_EACH (file, text_equal(group->string, BUNDLE_OUTPUTS) ? NULL : group) {
            g_autofree char *kept = bundle_content(bundle, file->valuestring);
            if (kept)
                continue;

            bool withheld = bundle_withholds(bundle, group->string, file->string);
            cJSON *one = json_object_in(lacking, file->string);
            json_set_text(one, "sha256", *file->valuestring ? file->valuestring : NULL);
            json_set_bool(one, "large", !withheld && !text_equal(group->string, BUNDLE_NAMED));
            json_set_bool(one, "withheld", withheld);
        }
    }
    JSON_EACH (path, json_at(bundle->description, "withheld", BUNDLE_COMMITTED, NULL)) {
        if (cJSON_IsString(path))
            json_set_bool(json_object_in(lacking, path->valuestring), "withheld", true);
    }
}

static bool check_group(const cJSON *group, GError **err)
{
    const char *name = group->string ? group->string : "";
    bool named = text_equal(name, BUNDLE_NAMED),
         input = named || g_strv_contains(WORDS(BUNDLE_INCLUDED, BUNDLE_UNTRACKED), name);
    g_autoptr(Cid) cid = cid_parse(name, NULL);
    bool entry =
        cid && !cid->repo && !cid_part_is_pattern(cid->module) && !cid_part_is_pattern(cid->entry);

    if (!cJSON_IsObject(group) ||
        !(input || entry ||
          g_strv_contains(WORDS(BUNDLE_NEIGHBOURS, BUNDLE_REVISIONS, BUNDLE_OUTPUTS), name)))
        return fail(err, "\"%s\" is not an entry with a list of files", name);
    JSON_EACH (file, group) {
        if (!(file->valuestring && is_sha256(file->valuestring)) &&
            !(named && text_equal(file->valuestring, "")))
            return fail(err, "%s: \"%s\" has no SHA-256", name, file->string);
        /* Inputs are placed by their absolute paths under a root of their own. */
        if (!input && (!*file->string || fs_leads_outside(file->string)))
            return fail(err, "%s: the name \"%s\" leads outside it", name, file->string);
    }
    return true;
}

static void add_choices(const Bundle *bundle, cJSON *document)
{
    json_set_copy(document, "overrides", json_first(bundle->overrides) ? bundle->overrides : NULL);
    json_set_copy(document, "only", json_first(bundle->only) ? bundle->only : NULL);
}

static void take_choices(Bundle *bundle)
{
    cJSON *overrides = json_get(bundle->description, "overrides");

    JSON_EACH (setting, cJSON_IsObject(overrides) ? overrides : NULL)
        json_set_text(bundle->overrides, setting->string, setting->valuestring);
    JSON_EACH (name, json_get(bundle->description, "only"))
        json_push(bundle->only, json_copy(name));
    for (const char *const *key = WORDS("format", "overrides", "only"); *key; key++)
        json_remove(bundle->description, *key);
}

/* Takes the bundle, whose description came from someone else. */
static Bundle *checked(Bundle *taken, const char *origin, GError **err)
{
    g_autoptr(Bundle) bundle = taken;
    const char *given = bundle_directory(bundle);
    g_autofree char *directory = g_canonicalize_filename(given ? given : "/", "/");

    take_choices(bundle);
    json_set_text(bundle->description, "directory", directory);
    JSON_EACH (group, json_get(bundle->description, "files")) {
        if (!check_group(group, err)) {
            g_prefix_error(err, "%s: ", origin);
            return NULL;
        }
    }
    if (cJSON_IsObject(json_get(bundle->description, "plan")))
        return g_steal_pointer(&bundle);
    error_set(err, CKX_FAILED, "%s has no plan", origin);
    return NULL;
}

/* A name that stands for two things at different depths cannot be pinned. */
static void collect_dependencies(const cJSON *dependencies, cJSON *by_name)
{
    JSON_EACH (dependency, cJSON_IsObject(dependencies) ? dependencies : NULL) {
        const cJSON *other = json_get(by_name, dependency->string);
        if (!other)
            json_set_copy(by_name, dependency->string, dependency);
        else if (!json_equal(json_get(other, "uoa"), json_get(dependency, "uoa")))
            json_set(by_name, dependency->string, cJSON_CreateObject());
        collect_dependencies(json_get(dependency, "deps"), by_name);
    }
}

/* Packages are part of what was measured. Detected software is the machine's, and is found anew. */
static cJSON *pins_of(const cJSON *variant)
{
    g_autoptr(cJSON) by_name = cJSON_CreateObject();
    cJSON *pins = cJSON_CreateObject();

    /* These may have been answers to questions. */
    json_set_text(pins, "cmd_key", json_text(json_get(variant, "choices"), "cmd_key"));
    json_set_text(pins, "dataset_uoa", json_text(json_get(variant, "dataset"), "data_uoa"));
    collect_dependencies(json_get(variant, "dependencies"), by_name);
    JSON_EACH (dependency, by_name) {
        g_autofree char *key = g_strconcat("deps.", dependency->string, NULL);
        const char *source = json_text(dependency, "source");
        bool is_package = text_after(source, "package:");
        g_autofree char *variations = json_join(json_get(dependency, "variations"), ",");
        g_autofree char *choice = source ? g_strconcat(source, *variations ? "," : "", variations,
                                                       is_package ? "," NEED_EXACTLY : "", NULL)
                                         : NULL;
        if (is_package || is_uid(json_text_or(json_get(variant, "choices"), key, "")))
            json_set_text(pins, key, choice);
        JSON_EACH (option, is_package ? json_get(dependency, "install_env") : NULL) {
            g_autofree char *inner = g_strconcat(key, ".env.", option->string, NULL);
            json_set_text(pins, inner, option->valuestring);
        }
    }
    return pins;
}

/* Before there were bundles, a record only had the hashes of the words that were files. */
static void add_named_by_variant(Bundle *bundle, const cJSON *variant)
{
    const cJSON *files = json_get(variant, "files");
    g_auto(GStrv) words = text_split(json_text(json_get(variant, "choices"), "cmd"), " \t");

    JSON_EACH (file, *words && cJSON_IsObject(files) ? files : NULL) {
        bool on_path = text_equal(file->string, words[0]) && !strchr(words[0], '/');
        if (!on_path && !is_ambient_path(file->string))
            json_set_copy(
                json_object_in(json_object_in(bundle->description, "files"), BUNDLE_NAMED),
                file->string, file);
    }
}

static void add_inherited(Bundle *bundle, const cJSON *variant)
{
    JSON_EACH (variable, json_get(variant, "named_variables")) {
        if (variable->string && variable->valuestring &&
            strstr(variable->valuestring, PLACEHOLDER_START))
            json_set_copy(json_object_in(bundle->description, "inherited"), variable->string,
                          variable);
    }
}

Bundle *bundle_from_recording(const Entry *experiment, const cJSON *header, GError **err)
{
    Bundle *bundle = bundle_new(json_get(header, "plan"), json_text(header, "directory"));
    g_autofree char *origin =
        fs_join(experiment->path, RECORDINGS_DIR, json_text(header, "id"), HEADER_FILE);

    bundle->sources_dir = fs_join(experiment->path, SOURCES_DIR);
    json_merge(bundle->description, json_get(header, "bundle"));
    json_set_copy(bundle->description, "plan", json_get(header, "plan"));
    calibration_recall(json_get(bundle->description, "plan"), header);
    json_merge(json_object_in(bundle->description, "files"), json_get(header, "sources"));

    g_autofree char *dir = g_path_get_dirname(origin), *list = fs_join(dir, REFERENCES_FILE);
    g_autoptr(cJSON) references = json_read_object(list, NULL);
    json_merge(json_object_in(bundle->description, "references"), references);

    cJSON *pins = json_set(bundle->description, "pins", cJSON_CreateObject());
    JSON_EACH (variant, json_get(header, "variants")) {
        if (json_text(json_get(variant, "choices"), "program"))
            json_set_new(pins, json_text_or(variant, "name", ""), pins_of(variant));
        add_inherited(bundle, variant);
        if (!json_get(header, "bundle"))
            add_named_by_variant(bundle, variant);
    }
    return checked(bundle, origin, err);
}

void bundle_add_to_header(const Bundle *bundle, cJSON *header)
{
    cJSON *sources = json_object_in(header, "sources");
    cJSON *rest = json_set(header, "bundle", json_copy(bundle->description));

    add_choices(bundle, rest);
    json_set_copy(header, "replay_of", json_get(rest, "replay_of"));
    for (const char *const *key = WORDS("plan", "pins", "inherited", "replay_of"); *key; key++)
        json_remove(rest, *key);
    /* `sources` has what it always had: the entries that are built. */
    JSON_EACH (group, json_get(bundle->description, "files")) {
        if (!strchr(group->string, ':') || text_after(group->string, "dataset:") ||
            text_after(group->string, "soft:"))
            continue;
        json_set_copy(sources, group->string, group);
        json_remove(json_get(rest, "files"), group->string);
    }
}

bool recording_is_from_bundle(const cJSON *header)
{
    const char *first = json_text(json_get(header, "bundle"), "directory");
    return first && !text_equal(first, json_text(header, "directory"));
}

static bool copy_contents(const Bundle *bundle, const char *dir, bool with_large, GError **err)
{
    const Entry place = {.path = (char *)dir};

    JSON_EACH (group, json_get(bundle->description, "files")) {
        JSON_EACH (file, group) {
            const char *bound = with_large ? json_text(bundle->bindings, file->string) : NULL;
            bool travels = bound || !text_equal(group->string, BUNDLE_NAMED);
            g_autofree char *kept = bundle_content(bundle, file->valuestring);
            const char *path = kept ? kept : bound;
            if (travels && path && *file->valuestring &&
                (with_large || (fs_size(path) <= BUNDLE_MAX_KEPT_BYTES &&
                                !bundle_withholds(bundle, group->string, file->string))) &&
                !experiment_keep_source(&place, path, file->valuestring, err))
                return false;
        }
    }
    return true;
}

bool bundle_keep(const Bundle *bundle, const Entry *experiment, GError **err)
{
    return copy_contents(bundle, experiment->path, false, err);
}

bool bundle_write(const Bundle *bundle, const char *dir, bool with_large, GError **err)
{
    g_autofree char *path = fs_join(dir, BUNDLE_FILE);
    g_autoptr(cJSON) document = cJSON_CreateObject();

    json_set_number(document, "format", BUNDLE_FORMAT);
    json_merge(document, bundle->description);
    add_choices(bundle, document);
    return fs_make_dirs(dir, err) && copy_contents(bundle, dir, with_large, err) &&
           json_write_file(path, document, JSON_INDENT, err);
}

Bundle *bundle_read(const char *dir, GError **err)
{
    g_autofree char *path = fs_join(dir, BUNDLE_FILE);
    g_autoptr(cJSON) document = json_read_object(path, err);

    if (!document)
        return NULL;
    if (json_int(document, "format", 0) > BUNDLE_FORMAT) {
        error_set(err, CKX_FAILED, "%s has format %d, but this ckx (%s) knows formats up to %d",
                  path, json_int(document, "format", 0), PACKAGE_VERSION, BUNDLE_FORMAT);
        return NULL;
    }

    Bundle *bundle = bundle_new(NULL, NULL);
    bundle->sources_dir = fs_join(dir, SOURCES_DIR);
    json_merge(bundle->description, document);
    return checked(bundle, path, err);
}
