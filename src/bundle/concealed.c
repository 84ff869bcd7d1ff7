#include "bundle/concealed.h"

#include "base/fs.h"
#include "secret/secrets.h"

static bool conceal_descriptions(Bundle *bundle, GError **err)
{
    JSON_EACH (group, bundle->files) {
        g_autofree char *path = bundle_sound_content(bundle, json_text(group, DESCRIPTION_FILE));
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

    LIST_EACH (ExpectedOutput, expected, outputs ? bundle->expected : NULL) {
        g_autofree char *path = bundle_sound_content(bundle, expected->sha256);
        g_autoptr(GString) concealed =
            path ? secrets_conceal_output(path, BUNDLE_MAX_KEPT_BYTES) : NULL;
        if (!concealed)
            continue;

        char *sum = bundle_make_content(bundle, concealed, err);
        if (!sum)
            return false;
        json_remove(outputs, expected->sha256);
        json_set_text(outputs, sum, sum);
        g_free(expected->sha256);
        expected->sha256 = sum;
    }
    return true;
}

static cJSON *secret_names(const Bundle *bundle)
{
    cJSON *names = cJSON_CreateObject();

    placeholders_list_json(bundle->plan, names);
    placeholders_list_json(bundle->pins, names);
    placeholders_list_json(bundle->overrides, names);
    JSON_EACH (group, bundle->files) {
        g_autofree char *path = bundle_sound_content(bundle, json_text(group, DESCRIPTION_FILE));
        g_autofree char *text = path ? fs_read(path, JSON_MAX_BYTES, NULL, NULL) : NULL;
        placeholders_list(text, names);
    }
    return names;
}

cJSON *bundle_placeholders(const Bundle *bundle)
{
    g_autoptr(cJSON) names = secret_names(bundle);
    cJSON *list = cJSON_CreateArray();

    json_push(list, json_copy(bundle->plan));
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
    take_supplied(bundle);
    conceal_plan(secrets(), bundle->plan);
    if (!conceal_descriptions(bundle, err))
        return false;

    g_autoptr(cJSON) stored = struct_json(&bundle_type, bundle);
    if (conceal_record(secrets(), stored))
        bundle_take_json(bundle, stored);
    return conceal_outputs(bundle, err);
}

cJSON *bundle_secrets(const Bundle *bundle, GError **err)
{
    g_autoptr(Plan) plan = bundle_plan(bundle, err);
    g_autoptr(GPtrArray) variants = plan ? bundle_variants(bundle, plan, err) : NULL;
    g_autoptr(cJSON) needed = cJSON_CreateObject(), names = secret_names(bundle);

    LIST_EACH (const Variant, variant, variants)
        placeholders_list_json(variant->settings, needed);
    return variants && secrets_require(needed, err) ? secrets_to_send(names) : NULL;
}
