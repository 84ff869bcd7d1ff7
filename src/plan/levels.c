#include "plan/levels.h"

#include <string.h>

#include "base/schema.h"
#include "base/text.h"
#include "plan/size.h"

static const SchemaRow level_schema[] = {{"name", IS_SCALAR}, {"set", IS_OBJECT}, {0}};

/* FIRST..LAST, or FIRST..LAST..STEP, where a step of x2 multiplies. Other text is one level. */
static bool expand_range(const char *text, GPtrArray *levels, GError **err)
{
    g_auto(GStrv) parts = g_strsplit(text, "..", 4);
    guint count = g_strv_length(parts);
    bool geometric = count == 3 && parts[2][0] == 'x';
    gint64 first, last, step = 1;

    if (count < 2 || count > 3 ||
        !g_ascii_string_to_signed(parts[0], 10, G_MININT, G_MAXINT, &first, NULL) ||
        !g_ascii_string_to_signed(parts[1], 10, G_MININT, G_MAXINT, &last, NULL)) {
        double end;
        if (count == 2 && text_to_number(parts[0], &end) && text_to_number(parts[1], &end))
            return fail(
                err,
                "%s: the ends of a range must be whole numbers within 32 bits; list other values",
                text);
        g_ptr_array_add(levels, g_strdup(text));
        return true;
    }
    if (count == 3 &&
        !g_ascii_string_to_signed(parts[2] + geometric, 10, 1 + geometric, G_MAXINT, &step, NULL))
        return fail(
            err, "%s: the step must be a whole number such as 2, or a multiplier such as x2", text);
    if (first > last || (geometric && first < 1))
        return fail(err, "%s: a range must go upwards%s", text, geometric ? " from 1 or more" : "");
    for (gint64 value = first; value <= last; value = geometric ? value * step : value + step) {
        if (levels->len >= PLAN_MAX_VARIANTS)
            return fail(err, "%s: a plan may have at most %d variants", text, PLAN_MAX_VARIANTS);
        g_ptr_array_add(levels, g_strdup_printf("%" G_GINT64_FORMAT, value));
    }
    return true;
}

GStrv levels_split(const char *text, GError **err)
{
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) piece = g_string_new(NULL);

    for (const char *p = text;; p++) {
        if (*p && *p != ',') {
            p += *p == '\\' && p[1] == ',';
            g_string_append_c(piece, *p);
            continue;
        }
        if (!expand_range(g_strstrip(piece->str), levels, err))
            return NULL;
        if (levels->len > PLAN_MAX_LEVELS) {
            error_set(err, CKX_FAILED, "a plan may have at most %d levels", PLAN_MAX_LEVELS);
            return NULL;
        }
        g_string_truncate(piece, 0);
        if (!*p)
            break;
    }
    g_ptr_array_add(levels, NULL);
    return (GStrv)g_ptr_array_free(g_steal_pointer(&levels), false);
}

GStrv levels_named(const cJSON *node)
{
    g_autofree char *one = json_scalar_text(node);
    return one ? g_strdupv((char **)WORDS(one)) : json_words(node);
}

const cJSON *levels_find(const cJSON *levels, const char *name)
{
    JSON_EACH (level, levels) {
        if (text_equal(json_text(level, "name"), name))
            return level;
    }
    return NULL;
}

/* A repeated level gets a number, so that something can be compared with itself. */
static cJSON *add_level(cJSON *levels, const char *name, GHashTable *uses)
{
    g_autofree char *unique = g_strdup(name);
    cJSON *level = json_push_object(levels);

    for (guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name));
         g_hash_table_contains(uses, unique);) {
        g_free(unique);
        unique = g_strdup_printf("%s #%u", name, ++use);
        g_hash_table_insert(uses, g_strdup(name), GUINT_TO_POINTER(use));
    }
    g_hash_table_insert(uses, g_strdup(unique), GUINT_TO_POINTER(1));
    json_set_text(level, "name", unique);
    return json_object_in(level, "set");
}

static GHashTable *uses_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

bool levels_read_commands(Plan *plan, GError **err)
{
    g_auto(GStrv) commands = levels_named(json_get(plan->document, "cmd"));
    g_auto(GStrv) names = levels_named(json_get(plan->document, "name"));
    g_autoptr(GHashTable) uses = uses_new();
    guint count = g_strv_length(commands);

    if (plan->program && count)
        return fail(err, "give a program or commands, not both");
    if (*names && g_strv_length(names) != count)
        return fail(err, "there are %u names for %u commands", g_strv_length(names), count);
    if (count == 1 && !*names) {
        json_set_text(plan->settings, "cmd", commands[0]);
        return true;
    }
    for (guint i = 0; i < count; i++)
        json_set_text(
            add_level(json_list_in(plan->factors, "cmd"), *names ? names[i] : commands[i], uses),
            "cmd", commands[i]);
    return true;
}

static bool add_setting(Plan *plan, cJSON *set, const char *key, const cJSON *value, GError **err)
{
    if (!setting_is_built_in(key) && !cJSON_IsObject(value))
        json_push_unique(plan->parameters, key);
    return settings_add(set, key, value, err);
}

static bool add_named_level(Plan *plan, cJSON *levels, const cJSON *level, GHashTable *uses,
                            GError **err)
{
    g_autofree char *name = json_scalar_text(json_get(level, "name"));

    if (!schema_check(level, level_schema, true, "a level", err))
        return false;
    if (!name)
        return fail(err, "a level written as an object needs a \"name\"");

    cJSON *set = add_level(levels, name, uses);
    JSON_EACH (setting, json_get(level, "set")) {
        if (!add_setting(plan, set, setting->string, setting, err))
            return false;
    }
    return true;
}

static bool read_factor(Plan *plan, const char *factor, const cJSON *given, GError **err)
{
    g_autofree char *text = json_scalar_text(given);
    g_auto(GStrv) split = text ? levels_split(text, err) : NULL;
    g_autoptr(cJSON) listed = split ? json_from_words(AS_WORDS(split)) : NULL;
    g_autoptr(GHashTable) uses = uses_new();

    if (text && !split)
        return false;
    if (!*factor || text_equal(factor, "seed") || json_get(plan->factors, factor))
        return fail(err, "that name is %s", *factor ? "taken" : "empty");
    if (text ? !*text : !cJSON_IsArray(given) || !json_first(given))
        return fail(err, "it needs a list of levels, such as 1,2,4");

    cJSON *levels = json_list_in(plan->factors, factor);
    JSON_EACH (level, listed ? listed : given) {
        g_autofree char *name = json_scalar_text(level);
        if (!name && !cJSON_IsObject(level))
            return fail(
                err, "a level must be a string, a number, or an object with \"name\" and \"set\"");
        if (name ? !add_setting(plan, add_level(levels, name, uses), factor, level, err)
                 : !add_named_level(plan, levels, level, uses, err))
            return false;
    }
    return true;
}

bool levels_read_factors(Plan *plan, GError **err)
{
    JSON_EACH (factor, json_get(plan->document, "vary")) {
        g_autofree char *name = g_strdup(factor->string);
        /* As in flags, a dash before the first dot is an underscore. */
        if (text_equal(name, "cmd-key"))
            name[strlen("cmd")] = '_';
        if (!read_factor(plan, name, factor, err) || !plan_check_levels(plan, err))
            return fail_in(err, "vary \"%s\": ", name);
    }
    return true;
}
