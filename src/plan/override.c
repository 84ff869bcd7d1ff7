#include "plan/override.h"

#include "base/schema.h"
#include "base/text.h"
#include "plan/levels.h"

cJSON *plan_from_options(const cJSON *options, const char *program)
{
    cJSON *document = cJSON_CreateObject();
    const char *name = text_after(program, "program:");

    json_set_text(document, "program", name ? name : program);
    JSON_EACH (option, options)
        if (plan_has_key(option->string) && !json_get(document, option->string))
            json_set_copy(document, option->string, option);
    return document;
}

void plan_add_words(cJSON *document, const char *words)
{
    bool has_command = json_get(document, "program") || json_get(document, "cmd") ||
                       json_at(document, "vary", "cmd", NULL);

    json_set_text(document, has_command ? "args" : "cmd", words);
}

static const cJSON *level_named(const cJSON *levels, const char *name)
{
    JSON_EACH (level, levels) {
        if (text_equal(json_text(level, "name"), name))
            return level;
    }
    return NULL;
}

/* Where a plan's levels have names, varying that factor again chooses among them. */
static bool choose_named_levels(cJSON *asked, const cJSON *planned, GError **err)
{
    JSON_EACH (levels, cJSON_IsObject(planned) ? planned : NULL) {
        const char *list = json_text(asked, levels->string);
        if (!list || !cJSON_IsObject(json_first(levels)))
            continue;

        g_auto(GStrv) names = levels_split(list, err);
        if (!names)
            return false;

        cJSON *chosen = json_set(asked, levels->string, cJSON_CreateArray());
        for (char **name = names; *name; name++) {
            if (level_named(levels, *name)) {
                json_push(chosen, json_copy(level_named(levels, *name)));
                continue;
            }
            error_set(err, CKX_USAGE, "the plan's factor \"%s\" has no level \"%s\"; it has",
                      levels->string, *name);
            JSON_EACH (level, levels)
                error_append(err, " \"%s\"", json_text_or(level, "name", "?"));
            return false;
        }
    }
    return true;
}

void plan_unfix(cJSON *document, const char *key)
{
    if (!setting_is_built_in(key) || text_equal(key, "flags"))
        return;
    json_remove(document, key);
    if (text_after(key, "env."))
        json_remove(json_get(document, "env"), text_after(key, "env."));
    if (text_after(key, "deps."))
        json_remove(json_get(document, "deps"), text_after(key, "deps."));
}

bool plan_override(cJSON *document, cJSON *overrides, GError **err)
{
    g_autoptr(cJSON) fixed = cJSON_CreateObject();
    cJSON *varied = json_get(overrides, "vary");

    if ((varied && !shape_check(varied, IS_OBJECT, "vary", err)) ||
        !choose_named_levels(varied, json_get(document, "vary"), err))
        return false;

    JSON_EACH (member, overrides) {
        if (!text_equal(member->string, "vary") && !text_equal(member->string, "flags"))
            settings_add(fixed, member->string, member, NULL);
    }
    JSON_EACH (factor, varied)
        plan_unfix(document, factor->string);
    /* Conditions may still name levels that the flags have left out. */
    JSON_EACH (factor, json_get(document, "vary")) {
        if (factor->string && (json_get(varied, factor->string) || json_get(fixed, factor->string)))
            json_push_unique(json_list_in(document, "narrowed"), factor->string);
    }
    /* Fixing what the plan varies leaves that factor with the one level. */
    json_merge(document, overrides);
    JSON_EACH (setting, fixed) {
        if (json_at(document, "vary", setting->string, NULL) &&
            !json_get(varied, setting->string)) {
            json_set(json_get(document, "vary"), setting->string,
                     json_from_words(WORDS(setting->valuestring)));
        }
    }
    return true;
}
