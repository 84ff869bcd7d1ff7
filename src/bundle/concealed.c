#include "bundle/concealed.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/text.h"
#include "bundle/bundle.h"
#include "bundle/contents.h"
#include "secret/secrets.h"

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

/* A damaged file is left for the layout to complain of. */
static char *sound_content(const Bundle *bundle, const char *sum)
{
    g_autofree char *path = sum && is_sha256(sum) ? bundle_content(bundle, sum) : NULL;
    g_autofree char *actual = path ? hash_file(path, NULL) : NULL;

    return actual && text_equal(actual, sum) ? g_steal_pointer(&path) : NULL;
}

static bool conceal_descriptions(Bundle *bundle, GError **err)
{
    JSON_EACH (group, json_get(bundle->description, "files")) {
        g_autofree char *path = sound_content(bundle, json_text(group, DESCRIPTION_FILE));
        g_autoptr(GString) concealed = path ? secrets_conceal_description(path) : NULL;
        g_autofree char *sum = concealed ? bundle_make_content(bundle, concealed, err) : NULL;
        if (concealed && !sum)
            return false;
        json_set_text(group, DESCRIPTION_FILE, sum);
    }
    return true;
}

static bool conceal_outputs(Bundle *bundle, GError **err)
{
    cJSON *outputs = bundle_group(bundle, BUNDLE_OUTPUTS);

    JSON_EACH (rule, json_get(bundle->description, "expected")) {
        g_autofree char *path = sound_content(bundle, json_text(rule, "sha256"));
        g_autoptr(GString) concealed =
            path ? secrets_conceal_output(path, BUNDLE_MAX_KEPT_BYTES) : NULL;
        if (!concealed || !outputs)
            continue;

        g_autofree char *sum = bundle_make_content(bundle, concealed, err);
        if (!sum)
            return false;
        json_remove(outputs, json_text(rule, "sha256"));
        json_set_text(outputs, sum, sum);
        json_set_text(rule, "sha256", sum);
    }
    return true;
}

static cJSON *secret_names(const Bundle *bundle)
{
    cJSON *names = cJSON_CreateObject();

    for (const char *const *key = WORDS("plan", "pins"); *key; key++)
        placeholders_list_json(json_get(bundle->description, *key), names);
    placeholders_list_json(bundle->overrides, names);
    JSON_EACH (group, json_get(bundle->description, "files")) {
        g_autofree char *path = sound_content(bundle, json_text(group, DESCRIPTION_FILE));
        g_autofree char *text = path ? fs_read(path, JSON_MAX_BYTES, NULL, NULL) : NULL;
        placeholders_list(text, names);
    }
    return names;
}

cJSON *bundle_placeholders(const Bundle *bundle)
{
    g_autoptr(cJSON) names = secret_names(bundle);
    cJSON *list = cJSON_CreateArray();

    json_push(list, json_copy(json_get(bundle->description, "plan")));
    JSON_EACH (name, names) {
        g_autofree char *placeholder = placeholder_new(name->string);
        json_push_text(list, placeholder);
    }
    return list;
}

static void take_supplied(Bundle *bundle)
{
    g_autoptr(cJSON) names = secret_names(bundle), record = bundle_placeholders(bundle);

    secrets_take_supplied(bundle->overrides, "env.", record);
    concealer_reserve(secrets(), record);
    JSON_EACH (name, names)
        secrets_expect(name->string);
}

bool bundle_conceal(Bundle *bundle, GError **err)
{
    g_autoptr(cJSON) choices = cJSON_CreateObject();

    take_supplied(bundle);
    conceal_plan(secrets(), json_get(bundle->description, "plan"));
    if (!conceal_descriptions(bundle, err))
        return false;
    conceal_record(secrets(), bundle->description);
    cJSON_AddItemReferenceToObject(choices, "overrides", bundle->overrides);
    cJSON_AddItemReferenceToObject(choices, "only", bundle->only);
    conceal_record(secrets(), choices);
    return conceal_outputs(bundle, err);
}

cJSON *bundle_secrets(const Bundle *bundle, GError **err)
{
    g_autoptr(Plan) plan = bundle_plan(bundle, err);
    g_autoptr(GPtrArray) variants = plan ? plan_variants(plan, err) : NULL;
    g_autoptr(cJSON) needed = cJSON_CreateObject(), names = secret_names(bundle);

    for (guint i = 0; variants && i < variants->len; i++) {
        Variant *variant = variants->pdata[i];
        json_merge(variant->settings, bundle->overrides);
        if (!json_first(bundle->only) || json_has_text(bundle->only, variant->name))
            placeholders_list_json(variant->settings, needed);
    }
    return variants && secrets_require(needed, err) ? secrets_to_send(names) : NULL;
}
