#include "bundle/bundle.h"

#include <string.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/text.h"

const StructType expected_output_type =
    STRUCT_TYPE(ExpectedOutput, {FIELD(ExpectedOutput, variant)}, {FIELD(ExpectedOutput, sha256)},
                {FIELD(ExpectedOutput, every_round)});

static void clear_unstored(void *object)
{
    Bundle *bundle = object;

    cJSON_Delete(bundle->bindings);
    cJSON_Delete(bundle->placed);
    cJSON_Delete(bundle->missing);
    g_hash_table_unref(bundle->paths);
    g_clear_pointer(&bundle->store.repos, g_ptr_array_unref);
    g_free(bundle->sources_dir);
    scratch_free(bundle->scratch);
    g_free(bundle->repo.name);
    g_free(bundle->repo.uid);
    g_free(bundle->repo.path);
}

const StructType bundle_type = {
    .size = sizeof(Bundle),
    .clear = clear_unstored,
    .fields =
        FIELD_ROWS({FIELD(Bundle, plan)}, {FIELD(Bundle, directory)}, {FIELD(Bundle, files)},
                   {FIELD(Bundle, uids), .omit = true}, {FIELD(Bundle, executable), .omit = true},
                   {FIELD(Bundle, large), .omit = true}, {FIELD(Bundle, withheld), .omit = true},
                   {FIELD(Bundle, tools)}, {FIELD(Bundle, needed)}, {FIELD(Bundle, folders)},
                   {FIELD_STRUCT(Bundle, git, git_state_type)}, {FIELD(Bundle, references)},
                   {FIELD(Bundle, pins), .omit = true}, {FIELD(Bundle, inherited), .omit = true},
                   {FIELD_MAP(Bundle, expected, expected_output_type)}, {FIELD(Bundle, replay_of)},
                   {FIELD_MAP(Bundle, downloads, download_type), .omit = true},
                   {FIELD(Bundle, overrides), .omit = true}, {FIELD(Bundle, only), .omit = true},
                   {FIELD_STRUCT(Bundle, restore, restoration_type)}, {FIELD_EXTRA(Bundle, extra)}),
};

void bundle_take_json(Bundle *bundle, const cJSON *json)
{
    cJSON **maps[] = {&bundle->executable, &bundle->uids,      &bundle->large,    &bundle->withheld,
                      &bundle->pins,       &bundle->inherited, &bundle->overrides};

    g_clear_pointer(&bundle->extra, cJSON_Delete);
    struct_read_into(&bundle_type, json, bundle);
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        json_object_at(maps[i]);
    if (!cJSON_IsArray(bundle->only)) {
        cJSON_Delete(bundle->only);
        bundle->only = cJSON_CreateArray();
    }
    for (cJSON *setting = json_first(bundle->overrides), *next; setting; setting = next) {
        next = setting->next;
        if (!cJSON_IsString(setting))
            cJSON_Delete(cJSON_DetachItemViaPointer(bundle->overrides, setting));
    }
}

Bundle *bundle_new(const cJSON *plan, const char *directory)
{
    Bundle *bundle = struct_new(&bundle_type);

    bundle_take_json(bundle, NULL);
    bundle->plan = json_copy(plan);
    bundle->directory = g_strdup(directory);
    bundle->bindings = cJSON_CreateObject();
    bundle->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return bundle;
}

void bundle_free(Bundle *bundle)
{
    struct_free(&bundle_type, bundle);
}

Plan *bundle_plan(const Bundle *bundle, GError **err)
{
    return plan_parse(bundle->plan, "the recorded plan", err);
}

void bundle_set_plan(Bundle *bundle, cJSON *document)
{
    cJSON_Delete(bundle->plan);
    bundle->plan = document;
}

GPtrArray *bundle_variants(const Bundle *bundle, const Plan *plan, GError **err)
{
    GPtrArray *variants = plan_variants(plan, err);

    for (guint i = list_length(variants); i-- > 0;) {
        Variant *variant = variants->pdata[i];
        if (json_first(bundle->only) && !json_has_text(bundle->only, variant->name)) {
            g_ptr_array_remove_index(variants, i);
            continue;
        }
        JSON_EACH (setting, bundle->overrides)
            variant_set(variant, setting->string, setting->valuestring);
    }
    return variants;
}

cJSON *bundle_group(const Bundle *bundle, const char *group)
{
    return json_get(bundle->files, group);
}

cJSON *bundle_make_group(Bundle *bundle, const char *group)
{
    return json_object_in(json_object_at(&bundle->files), group);
}

void bundle_withhold(Bundle *bundle, const char *group, const char *name)
{
    json_push_text(json_list_in(bundle->withheld, group), name);
}

bool bundle_withholds(const Bundle *bundle, const char *group, const char *name)
{
    return text_equal(group, BUNDLE_UNTRACKED) ||
           json_has_text(json_get(bundle->withheld, group), name);
}

/* A dataset's files are all named by its description. */
static bool is_private_in_entry(const char *group, const char *name, const char *path)
{
    if (!strchr(group, ':') || text_after(group, "dataset:") || !g_str_has_suffix(path, name))
        return false;

    g_autofree char *dir = g_strndup(path, strlen(path) - strlen(name));
    return entry_file_is_private(dir, name);
}

static void add_file(Bundle *bundle, const char *group, const char *name, const char *path,
                     const char *sum, bool any_size)
{
    json_set_new(bundle_make_group(bundle, group), name, cJSON_CreateString(sum));
    if (text_equal(group, BUNDLE_NAMED) || text_equal(group, BUNDLE_UNTRACKED))
        return;
    if (is_private_in_entry(group, name, path))
        bundle_withhold(bundle, group, name);
    if (fs_is_program(path))
        json_push_text(json_list_in(bundle->executable, group), name);
    /* A content that is asked for under one name is kept for all. */
    if (any_size)
        json_remove(bundle->large, sum);
    else if (fs_size(path) > BUNDLE_MAX_UNASKED_BYTES && !g_hash_table_contains(bundle->paths, sum))
        json_set_number(bundle->large, sum, (double)fs_size(path));
    g_hash_table_insert(bundle->paths, g_strdup(sum), g_strdup(path));
}

void bundle_add_file(Bundle *bundle, const char *group, const char *name, const char *path,
                     const char *sum)
{
    bool comes_unasked =
        strchr(group, ':') || g_strv_contains(WORDS(BUNDLE_NEIGHBOURS, BUNDLE_REVISIONS), group);

    add_file(bundle, group, name, path, sum, !comes_unasked);
}

void bundle_add_unasked(Bundle *bundle, const char *name, const char *path, const char *sum)
{
    add_file(bundle, BUNDLE_INCLUDED, name, path, sum, false);
}

bool bundle_carries(const Bundle *bundle, const char *group, const char *name, const char *sum)
{
    /* Revisions that are too large for a record go to a target in one piece. */
    bool whole_pack = text_equal(group, BUNDLE_REVISIONS) && text_equal(name, "pack");

    return !text_equal(group, BUNDLE_NAMED) && !whole_pack && !json_get(bundle->large, sum) &&
           !bundle_withholds(bundle, group, name);
}

char *bundle_label(const Bundle *bundle, const char *group, const char *name)
{
    const char *sum = json_text(bundle_group(bundle, group), name);

    JSON_EACH (other, strchr(group, ':') ? bundle->files : NULL) {
        if (json_get(other, name) && !text_equal(json_text(other, name), sum))
            return fs_join(group, name);
    }
    return g_strdup(name);
}

const char *bundle_binding(const Bundle *bundle, const char *group, const char *name)
{
    g_autofree char *label =
        json_first(bundle->bindings) ? bundle_label(bundle, group, name) : NULL;
    return label ? json_text(bundle->bindings, label) : NULL;
}

char *bundle_content(const Bundle *bundle, const char *sum)
{
    g_autofree char *kept = bundle->sources_dir ? fs_join(bundle->sources_dir, sum) : NULL;
    return g_strdup(kept && fs_is_file(kept) ? kept : g_hash_table_lookup(bundle->paths, sum));
}

char *bundle_sound_content(const Bundle *bundle, const char *sum)
{
    g_autofree char *path = sum && is_sha256(sum) ? bundle_content(bundle, sum) : NULL;
    g_autofree char *actual = path ? hash_file(path, NULL) : NULL;

    return actual && text_equal(actual, sum) ? g_steal_pointer(&path) : NULL;
}

const char *bundle_scratch(Bundle *bundle, GError **err)
{
    g_autofree char *cache = bundle->scratch ? NULL : path_in_cache("work");

    if (cache)
        bundle->scratch = scratch_new(cache, err);
    return bundle->scratch;
}

char *bundle_make_content(Bundle *bundle, const GString *content, GError **err)
{
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)content->str, content->len);
    g_autofree char *path = bundle_scratch(bundle, err) ? fs_join(bundle->scratch, sum) : NULL;

    if (!path || !fs_write(path, content->str, content->len, FS_DERIVED, err))
        return NULL;
    g_hash_table_insert(bundle->paths, g_strdup(sum), g_steal_pointer(&path));
    return g_steal_pointer(&sum);
}
