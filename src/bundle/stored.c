#include "bundle/stored.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/placeholders.h"
#include "base/words.h"
#include "bundle/downloads.h"
#include "bundle/reference_outputs.h"
#include "bundle/upgrade.h"
#include "deps/need.h"
#include "record/experiment.h"
#include "record/inputs_files.h"
#include "record/kept.h"

#define BUNDLE_FILE "bundle.json"
#define BUNDLE_FORMAT 1

static bool check_group(const cJSON *group, GError **err)
{
    const char *name = group->string ? group->string : "";
    bool named = text_equal(name, BUNDLE_NAMED),
         input =
             named || g_strv_contains(WORDS(BUNDLE_INCLUDED, BUNDLE_USED, BUNDLE_UNTRACKED), name);
    g_autoptr(Cid) cid = cid_parse(name, NULL);
    bool entry =
        cid && !cid->repo && !cid_part_is_pattern(cid->module) && !cid_part_is_pattern(cid->entry);

    if (!cJSON_IsObject(group) ||
        !(input || entry ||
          g_strv_contains(
              WORDS(BUNDLE_NEIGHBOURS, BUNDLE_REVISIONS, BUNDLE_OUTPUTS, BUNDLE_DOWNLOADS), name)))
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

/* For a bundle that came from someone else. */
static bool check(Bundle *bundle, const RecordingHeader *header, const char *origin, GError **err)
{
    g_autofree char *given = bundle->directory;

    bundle->directory = g_canonicalize_filename(given ? given : "/", "/");
    if (!bundle_upgrade(bundle, header, err))
        return false;
    JSON_EACH (group, bundle->files) {
        if (!check_group(group, err))
            return fail_in(err, "%s: ", origin);
    }
    return cJSON_IsObject(bundle->plan) || fail(err, "%s has no plan", origin);
}

static void flatten_dependencies(const GPtrArray *dependencies, GPtrArray *all)
{
    LIST_EACH (RecordedDependency, dependency, dependencies) {
        g_ptr_array_add(all, dependency);
        flatten_dependencies(dependency->deps, all);
    }
}

/* A name that stands for two things at different depths cannot be pinned. */
static bool can_be_pinned(const RecordedDependency *dependency, const GPtrArray *all)
{
    LIST_EACH (const RecordedDependency, other, all) {
        if (text_equal(other->key, dependency->key) && !text_equal(other->uoa, dependency->uoa))
            return false;
    }
    return dependency->source && list_find(all, dependency->key) == dependency;
}

/* Packages are part of what was measured. Detected software is the machine's, and is found anew. */
static cJSON *pins_of(const VariantDescription *variant)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    cJSON *pins = cJSON_CreateObject();

    /* These may have been answers to questions. */
    json_set_text(pins, "cmd_key", json_text(variant->choices, "cmd_key"));
    json_set_text(pins, "dataset_uoa", variant->dataset ? variant->dataset->data_uoa : NULL);
    flatten_dependencies(variant->dependencies, all);
    LIST_EACH (const RecordedDependency, dependency, all) {
        if (!can_be_pinned(dependency, all))
            continue;

        g_autofree char *key = g_strconcat("deps.", dependency->key, NULL);
        g_autoptr(GString) choice = g_string_new(dependency->source);
        bool is_package = text_after(dependency->source, "package:");
        WORDS_EACH (variation, dependency->variations)
            g_string_append_printf(choice, ",%s", variation);
        g_string_append(choice, is_package ? "," NEED_EXACTLY : "");
        if (is_package || is_uid(json_text_or(variant->choices, key, "")))
            json_set_text(pins, key, choice->str);
        JSON_EACH (option, is_package ? dependency->install_env : NULL) {
            g_autofree char *inner = g_strconcat(key, ".env.", option->string, NULL);
            json_set_text(pins, inner, option->valuestring);
        }
    }
    return pins;
}

static void add_inherited(Bundle *bundle, const VariantDescription *variant)
{
    JSON_EACH (variable, variant->named_variables) {
        if (variable->string && variable->valuestring &&
            strstr(variable->valuestring, PLACEHOLDER_START))
            json_set_copy(bundle->inherited, variable->string, variable);
    }
}

void bundle_take_repeat(Bundle *bundle, const RecordingHeader *header)
{
    LIST_EACH (const VariantDescription, variant,
               cJSON_IsObject(bundle->plan) ? header->variants : NULL) {
        if (variant->calibration && !json_get(bundle->plan, "repeat"))
            json_set_copy(bundle->plan, "repeat", json_get(variant->choices, "repeat"));
    }
}

Bundle *bundle_from_header(const Entry *experiment, const RecordingHeader *header, GError **err)
{
    g_autoptr(Bundle) bundle = bundle_new(NULL, header->directory);
    g_autofree char *dir = fs_join(experiment->path, RECORDINGS_DIR, header->id);
    g_autofree char *origin = fs_join(dir, HEADER_FILE), *list = fs_join(dir, REFERENCES_FILE);
    g_autoptr(cJSON) stored = cJSON_CreateObject(), references = json_read_object(list, NULL);

    json_merge(stored, header->bundle);
    json_merge(json_object_in(stored, "files"), header->sources);
    json_merge(json_object_in(stored, "references"), references);
    if (!inputs_files_merge(dir, stored, err))
        return NULL;
    json_remove(stored, "pins");
    bundle_take_json(bundle, stored);
    bundle_set_plan(bundle, json_copy(header->plan));
    bundle->sources_dir = fs_join(experiment->path, SOURCES_DIR);
    bundle_take_repeat(bundle, header);
    LIST_EACH (const VariantDescription, variant, header->variants) {
        if (json_text(variant->choices, "program"))
            json_set_new(bundle->pins, variant->name ? variant->name : "", pins_of(variant));
        add_inherited(bundle, variant);
    }
    bundle_name_downloads(bundle, header);
    return check(bundle, header, origin, err) ? g_steal_pointer(&bundle) : NULL;
}

void bundle_to_header(const Bundle *bundle, RecordingHeader *header)
{
    g_autoptr(cJSON) files = json_copy(bundle->files);
    Bundle rest = *bundle; /* less what the header has elsewhere */

    rest.plan = rest.pins = rest.inherited = rest.replay_of = NULL;
    rest.files = files;
    header->sources = cJSON_CreateObject();
    /* `sources` has the entries that are built. */
    JSON_EACH (group, bundle->files) {
        if (strchr(group->string, ':') && !text_after(group->string, "dataset:") &&
            !text_after(group->string, "soft:"))
            json_set_new(header->sources, group->string,
                         cJSON_DetachItemFromObjectCaseSensitive(files, group->string));
    }
    header->bundle = struct_json(&bundle_type, &rest);
    header->replay_of = json_copy(bundle->replay_of);
    header->git = struct_copy(&git_state_type, bundle->git);
}

bool recording_is_from_bundle(const RecordingHeader *header)
{
    const char *first = json_text(header->bundle, "directory");
    return first && !text_equal(first, header->directory);
}

bool bundle_keep(const Bundle *bundle, const Entry *experiment, GError **err)
{
    const char *repo_dir = experiment->repo ? experiment->repo->path : NULL;

    JSON_EACH (group, bundle->files) {
        JSON_EACH (file, group) {
            const char *sum = file->valuestring;
            g_autofree char *path = bundle_carries(bundle, group->string, file->string, sum)
                                        ? bundle_content(bundle, sum)
                                        : NULL;
            bool is_kept =
                bundle->sources_dir && !bundle->was_sent && text_after(path, bundle->sources_dir);
            if (path && !kept_add(experiment->path, repo_dir, path, is_kept, sum, err))
                return false;
        }
    }
    return true;
}

/* These are copies, and never links to a record's: a run may get a link to one. */
static bool copy_contents(const Bundle *bundle, const char *dir, GError **err)
{
    JSON_EACH (group, bundle->files) {
        JSON_EACH (file, group) {
            const char *bound = bundle_binding(bundle, group->string, file->string);
            bool travels = bound || !text_equal(group->string, BUNDLE_NAMED);
            g_autofree char *kept = bundle_content(bundle, file->valuestring);
            const char *path = kept ? kept : bound;
            if (travels && path && *file->valuestring &&
                !kept_add(dir, NULL, path, false, file->valuestring, err))
                return false;
        }
    }
    return true;
}

bool bundle_write(const Bundle *bundle, const char *dir, GError **err)
{
    g_autofree char *path = fs_join(dir, BUNDLE_FILE);
    g_autoptr(cJSON) document = struct_json(&bundle_type, bundle);

    json_set_number(document, "format", BUNDLE_FORMAT);
    return fs_make_dirs(dir, err) && copy_contents(bundle, dir, err) &&
           json_write_file(path, document, JSON_INDENT, err);
}

Bundle *bundle_read(const char *dir, GError **err)
{
    g_autofree char *path = fs_join(dir, BUNDLE_FILE);
    g_autoptr(cJSON) document = json_read_object(path, err);
    int format = json_int(document, "format", 0);

    if (format > BUNDLE_FORMAT)
        error_set(err, CKX_FAILED, "%s has format %d, but this ckx (%s) knows formats up to %d",
                  path, format, PACKAGE_VERSION, BUNDLE_FORMAT);
    if (!document || format > BUNDLE_FORMAT)
        return NULL;

    g_autoptr(Bundle) bundle = bundle_new(NULL, NULL);
    json_remove(document, "format");
    bundle_take_json(bundle, document);
    bundle->sources_dir = fs_join(dir, SOURCES_DIR);
    bundle->was_sent = true;
    return check(bundle, NULL, path, err) ? g_steal_pointer(&bundle) : NULL;
}
