#include "plan/settings.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"
#include "plan/keys.h"

bool setting_is_built_in(const char *name)
{
    PLAN_KEYS_EACH (key)
        if (key->is_setting && text_equal(key->option.name, name))
            return true;
    return text_after(name, "env.") || text_after(name, "deps.");
}

bool settings_add(cJSON *settings, const char *key, const cJSON *value, GError **err)
{
    if (cJSON_IsObject(value) &&
        (text_equal(key, "env") || text_equal(key, "deps") || text_after(key, "deps."))) {
        JSON_EACH (member, value) {
            g_autofree char *inner = g_strconcat(key, ".", member->string, NULL);
            if (!settings_add(settings, inner, member, err))
                return false;
        }
        return true;
    }

    g_autofree char *text = json_scalar_text(value);
    const char *of_package = text_after(key, "deps.") ? strstr(key, ".env.") : NULL;
    const char *variable = of_package ? of_package + strlen(".env.") : text_after(key, "env.");
    if (!text)
        return fail(err, "\"%s\" must be a string or a number", key);
    if (variable && !is_variable_name(variable))
        return fail(err, "%s: \"%s\" cannot be the name of a variable", key, variable);
    json_set_text(settings, key, text);
    return true;
}

const char *settings_variable(const cJSON *settings, const char *name)
{
    g_autofree char *key = g_strconcat("env.", name, NULL);
    return json_text(settings, key);
}
