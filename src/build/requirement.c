#include "build/requirement.h"

#include "base/hand_written.h"
#include "base/words.h"

static const StructType requirement_type = STRUCT_TYPE(
    Requirement, {FIELD(Requirement, tags), .shape = IS_WORDS},
    {FIELD(Requirement, no_tags), .shape = IS_WORDS},
    {FIELD(Requirement, or_tags), .shape = IS_TEXT},
    {FIELD(Requirement, version_from), .shape = IS_WORDS},
    {FIELD(Requirement, version_to), .shape = IS_WORDS},
    {FIELD(Requirement, sort), .shape = IS_NUMBER},
    {FIELD(Requirement, preferred), .key = "default", .shape = IS_TEXT},
    {FIELD(Requirement, optional), .shape = IS_FLAG}, {FIELD(Requirement, only_for_cmd)},
    {FIELD_INLINE(Requirement, os, os_limits_type)});

void requirement_free(Requirement *requirement)
{
    g_free(requirement->name);
    cJSON_Delete(requirement->stated);
    struct_free(&requirement_type, requirement);
}

static Requirement *requirement_read(const char *name, const cJSON *rules)
{
    Requirement *requirement = struct_read_whole(&requirement_type, rules);

    requirement->name = g_strdup(name);
    requirement->stated = json_copy(rules);
    return requirement;
}

Requirement *requirement_for_tags(const char *name, GStrv tags)
{
    g_autoptr(cJSON) rules = struct_json(&requirement_type, &(Requirement){.tags = tags});
    return requirement_read(name, rules);
}

GPtrArray *requirements_read(const cJSON *stated)
{
    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)requirement_free);

    JSON_EACH (rules, cJSON_IsObject(stated) ? stated : NULL)
        g_ptr_array_add(list, requirement_read(rules->string, rules));
    return list;
}

bool requirement_check(const Requirement *requirement, const char *owner, GError **err)
{
    g_autofree char *place = g_strdup_printf("%s: dependency \"%s\"", owner, requirement->name);
    g_autofree char *tags = g_strjoinv(",", requirement->tags);

    return struct_check(&requirement_type, requirement->stated, false, place, err) &&
           (*tags || fail(err, "%s has no \"tags\"", place));
}

static void add_tags(cJSON *rules, const char *key, const char *added)
{
    g_autofree char *own = json_join(json_get(rules, key), ",");

    if (!text_is_empty(added) && cJSON_IsObject(rules))
        json_set_format(rules, key, "%s%s%s", own, *own ? "," : "", added);
}

void requirements_apply_command(cJSON *stated, const char *command, const cJSON *updates)
{
    for (cJSON *rules = json_first(stated), *next; rules; rules = next) {
        g_autoptr(Requirement) requirement = struct_read_whole(&requirement_type, rules);
        next = rules->next;
        WORDS_EACH (key, WORDS("tags", "no_tags")) {
            g_autofree char *added = json_join(json_at(updates, rules->string, key, NULL), ",");
            add_tags(rules, key, added);
        }
        if (*requirement->only_for_cmd && !words_have(requirement->only_for_cmd, command))
            json_remove(stated, rules->string);
    }
}

static bool is_among(const char *value, const cJSON *values)
{
    g_autofree char *single = json_scalar_text(values);

    JSON_EACH (one, values) {
        if (is_among(value, one))
            return true;
    }
    return text_equal(single, value);
}

/* An object holds if each variable has one of its values; a list, if any of its objects does. */
static bool holds(const cJSON *condition, const cJSON *variables)
{
    bool any = cJSON_IsArray(condition);

    JSON_EACH (term, condition) {
        if (any && holds(term, variables))
            return true;
        if (!any && !is_among(json_text_or(variables, term->string, ""), term))
            return false;
    }
    return !any;
}

static bool applies(const cJSON *rules, const cJSON *variables)
{
    g_autoptr(Requirement) requirement = struct_read(&requirement_type, rules);
    const cJSON *enable = json_get(rules, "enable_if_env"),
                *disable = json_get(rules, "disable_if_env");

    return os_limits_check(&requirement->os, "", NULL) &&
           (!json_first(enable) || holds(enable, variables)) &&
           !(json_first(disable) && holds(disable, variables));
}

cJSON *requirements_select(const cJSON *stated, const cJSON *variables)
{
    cJSON *selected = cJSON_CreateObject();

    JSON_EACH (original, cJSON_IsObject(stated) ? stated : NULL) {
        if (!applies(original, variables))
            continue;

        cJSON *rules = json_set(selected, original->string, json_copy(original));
        WORDS_EACH (key, WORDS("update_tags_by_host_platform", "update_tags_by_host_platform2",
                               "update_tags_by_target_platform", "update_tags_by_target_platform2"))
            add_tags(rules, "tags", json_text(json_get(original, key), "linux"));
        add_tags(rules, "tags",
                 json_text(json_get(original, "update_tags_by_target_os_uoa"), OS_NAME));
        JSON_EACH (condition, json_get(original, "update_tags_if_env")) {
            if (holds(condition, variables))
                add_tags(rules, "tags", condition->string);
        }
    }
    return selected;
}
