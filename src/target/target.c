#include "target/target.h"

#include "base/words.h"
#include "plan/levels.h"
#include "plan/override.h"

const StructType target_type =
    STRUCT_TYPE(Target, {FIELD(Target, name)}, {FIELD(Target, kind)}, {FIELD(Target, address)},
                {FIELD(Target, ckx)}, {FIELD(Target, set)});

bool targets_make_a_factor(const GPtrArray *targets)
{
    return list_length(targets) > 1 ||
           (list_length(targets) && json_first(((Target *)targets->pdata[0])->set));
}

static bool check_variable(const GPtrArray *targets, const Plan *plan, const char *key,
                           GError **err)
{
    if (plan_varies(plan, key) && !text_equal(key, "flags"))
        return fail_usage(err, "%s is varied, so a target cannot set it", key);
    /* Elsewhere the braces would be left in the command. */
    LIST_EACH (Target, target, setting_is_built_in(key) ? NULL : targets) {
        if (!json_get(target->set, key))
            return fail_usage(err, "the target %s has no value for {%s}; add ,%s=VALUE to it",
                              target->name, key, key);
    }
    return true;
}

/* A fixed value is the default of the targets that do not override it. Flags add up instead. */
static void give_defaults(cJSON *levels, const Plan *plan, cJSON *document)
{
    JSON_EACH (fixed, plan->settings) {
        bool overridden = false;
        JSON_EACH (level, text_equal(fixed->string, "flags") ? NULL : levels)
            overridden = overridden || json_at(level, "set", fixed->string, NULL);
        JSON_EACH (level, overridden ? levels : NULL) {
            if (!json_at(level, "set", fixed->string, NULL))
                json_set_copy(json_object_in(level, "set"), fixed->string, fixed);
        }
        if (overridden)
            plan_unfix(document, fixed->string);
    }
}

bool targets_add_factor(const GPtrArray *targets, cJSON *document, GError **err)
{
    g_autoptr(cJSON) levels = cJSON_CreateArray(), bare = json_copy(document);

    /* These may name the factor that is not there yet. */
    WORDS_EACH (key, WORDS("exclude", "checks", "questions", "fit", "scaling"))
        json_remove(bare, key);

    g_autoptr(Plan) plan = plan_parse(bare, NULL, err);
    if (!plan)
        return false;
    LIST_EACH (Target, target, targets) {
        JSON_EACH (variable, target->set) {
            if (!check_variable(targets, plan, variable->string, err))
                return false;
        }
        cJSON *level = json_push_object(levels);
        json_set_text(level, "name", target->name);
        json_set_copy(level, "set", target->set);
    }
    give_defaults(levels, plan, document);
    json_set(json_object_in(document, "vary"), TARGET_FACTOR, g_steal_pointer(&levels));
    return true;
}

cJSON *target_narrow(const Target *target, const cJSON *document)
{
    cJSON *narrowed = json_copy(document);
    const cJSON *levels = json_at(document, "vary", TARGET_FACTOR, NULL);

    JSON_EACH (level, json_length(levels) > 1 ? levels : NULL) {
        if (!text_equal(json_text(level, "name"), target->name))
            continue;
        json_push(json_set(json_get(narrowed, "vary"), TARGET_FACTOR, cJSON_CreateArray()),
                  json_copy(level));
        json_push_unique(json_list_in(narrowed, "narrowed"), TARGET_FACTOR);
    }
    return narrowed;
}
