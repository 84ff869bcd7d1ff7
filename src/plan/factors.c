#include "plan/factors.h"

#include "base/json_print.h"
#include "base/schema.h"
#include "base/text.h"
#include "plan/levels.h"
#include "plan/settings.h"
#include "plan/size.h"

static const SchemaRow level_schema[] = {{"name", IS_SCALAR}, {"set", IS_OBJECT}, {0}};

static Factor *add_factor(Plan *plan, const char *name)
{
    Factor *factor = list_add(&plan->vary, g_new0(Factor, 1));

    factor->name = g_strdup(name);
    return factor;
}

/* A repeated level gets a number, so that something can be compared with itself. */
static cJSON *add_level(Factor *factor, const char *name, GHashTable *uses)
{
    Level *level = list_add(&factor->levels, g_new(Level, 1));

    *level = (Level){g_strdup(name), cJSON_CreateObject()};
    for (guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name));
         g_hash_table_contains(uses, level->name);) {
        g_free(level->name);
        level->name = g_strdup_printf("%s #%u", name, ++use);
        g_hash_table_insert(uses, g_strdup(name), GUINT_TO_POINTER(use));
    }
    g_hash_table_insert(uses, g_strdup(level->name), GUINT_TO_POINTER(1));
    return level->set;
}

static GHashTable *uses_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* One command is a setting; several are the levels of the factor `cmd`. */
static bool read_commands(Plan *plan, GError **err)
{
    g_autoptr(GHashTable) uses = uses_new();
    guint count = g_strv_length(plan->cmd), named = g_strv_length(plan->name);

    if (plan->program && count)
        return fail(err, "give a program or commands, not both");
    if (named && named != count)
        return fail(err, "there are %u names for %u commands", named, count);

    Factor *factor = named || count > 1 ? add_factor(plan, "cmd") : NULL;
    for (guint i = 0; i < count; i++)
        json_set_text(factor ? add_level(factor, (named ? plan->name : plan->cmd)[i], uses)
                             : plan->settings,
                      "cmd", plan->cmd[i]);
    return true;
}

static bool add_setting(Plan *plan, cJSON *set, const char *key, const cJSON *value, GError **err)
{
    if (!setting_is_built_in(key) && !cJSON_IsObject(value))
        json_push_unique(plan->parameters, key);
    return settings_add(set, key, value, err);
}

static bool add_named_level(Plan *plan, Factor *factor, const cJSON *level, GHashTable *uses,
                            GError **err)
{
    g_autofree char *name = json_scalar_text(json_get(level, "name"));

    if (!schema_check(level, level_schema, true, "a level", err))
        return false;
    if (!name)
        return fail(err, "a level written as an object needs a \"name\"");

    cJSON *set = add_level(factor, name, uses);
    JSON_EACH (setting, json_get(level, "set")) {
        if (!add_setting(plan, set, setting->string, setting, err))
            return false;
    }
    return true;
}

static bool read_factor(Plan *plan, const char *name, const cJSON *given, GError **err)
{
    g_autofree char *text = json_scalar_text(given);
    g_auto(GStrv) split = text ? levels_split(text, err) : NULL;
    g_autoptr(cJSON) listed = split ? json_from_words(AS_WORDS(split)) : NULL;
    g_autoptr(GHashTable) uses = uses_new();

    if (text && !split)
        return false;
    if (!*name || text_equal(name, "seed") || list_find(plan->vary, name))
        return fail(err, "that name is %s", *name ? "taken" : "empty");
    if (text ? !*text : !cJSON_IsArray(given) || !json_first(given))
        return fail(err, "it needs a list of levels, such as 1,2,4");

    Factor *factor = add_factor(plan, name);
    JSON_EACH (level, listed ? listed : given) {
        g_autofree char *value = json_scalar_text(level);
        if (!value && !cJSON_IsObject(level))
            return fail(
                err, "a level must be a string, a number, or an object with \"name\" and \"set\"");
        if (value ? !add_setting(plan, add_level(factor, value, uses), name, level, err)
                  : !add_named_level(plan, factor, level, uses, err))
            return false;
    }
    return true;
}

static bool overrides_everywhere(const Factor *factor, const cJSON *setting)
{
    bool differs = false;

    LIST_EACH (const Level, level, factor->levels) {
        const cJSON *value = json_get(level->set, setting->string);
        if (!value)
            return false;
        differs = differs || !json_equal(value, setting);
    }
    return differs;
}

static bool read_fixed(Plan *plan, GError **err)
{
    JSON_EACH (member, plan->document) {
        const char *key = member->string;
        bool is_setting = text_equal(key, "env") || text_equal(key, "deps") ||
                          (setting_is_built_in(key) && !text_equal(key, "cmd"));
        if (is_setting && !settings_add(plan->settings, key, member, err))
            return false;
    }
    return true;
}

bool factors_read(Plan *plan, const cJSON *vary, GError **err)
{
    plan->settings = cJSON_CreateObject();
    plan->parameters = cJSON_CreateArray();
    if (!read_fixed(plan, err) || !read_commands(plan, err))
        return false;
    JSON_EACH (factor, vary) {
        /* As in flags, a dash before the first dot is an underscore. */
        const char *name = text_equal(factor->string, "cmd-key") ? "cmd_key" : factor->string;
        if (!read_factor(plan, name, factor, err) || !plan_check_levels(plan, err))
            return fail_in(err, "vary \"%s\": ", name);
    }
    JSON_EACH (setting, plan->settings)
        LIST_EACH (const Factor, factor, text_equal(setting->string, "flags") ? NULL : plan->vary)
            if (overrides_everywhere(factor, setting))
                return fail(err, "%s is both fixed and varied, by the factor \"%s\"",
                            setting->string, factor->name);
    return true;
}
