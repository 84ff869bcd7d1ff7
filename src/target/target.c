#include "target/target.h"

#include <string.h>

#include "base/text.h"
#include "plan/levels.h"
#include "plan/override.h"

/* Narrow enough that ssh's own configuration can pass it to a shell. */
#define SSH_ADDRESS "^ssh://([\\w][\\w.-]*@)?([\\w][\\w.-]*|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?\\z"

TargetKind target_kind(const cJSON *target)
{
    const char *kind = json_text(target, "kind");
    return text_equal(kind, "ssh")     ? TARGET_SSH
           : text_equal(kind, "slurm") ? TARGET_SLURM
                                       : TARGET_LOCAL;
}

bool targets_have(const cJSON *targets, TargetKind kind)
{
    JSON_EACH (target, targets) {
        if (target_kind(target) == kind)
            return true;
    }
    return false;
}

bool targets_are_a_factor(const cJSON *targets)
{
    return json_length(targets) > 1 || json_first(json_get(json_first(targets), "set"));
}

static bool read_place(cJSON *target, const char *place, GError **err)
{
    const char *partition = text_after(place, "slurm:");

    json_set_text(target, "name", place);
    if (text_equal(place, "local")) {
        json_set_text(target, "kind", "local");
    } else if (text_equal(place, "slurm") || !text_is_empty(partition)) {
        json_set_text(target, "kind", "slurm");
        json_set_text(target, "address", partition);
    } else if (g_regex_match_simple(SSH_ADDRESS, place, G_REGEX_RAW, 0)) {
        json_set_text(target, "kind", "ssh");
        json_set_text(target, "address", place);
    } else {
        return fail_usage(err, "write local, ssh://[USER@]HOST[:PORT], slurm or slurm:PARTITION");
    }
    return true;
}

static bool read_assignment(cJSON *target, const char *assignment, GError **err)
{
    g_auto(GStrv) pair = g_strsplit(assignment, "=", 2);

    if (!pair[0] || !*pair[0] || !pair[1])
        return fail_usage(err, "\"%s\" is not NAME=VALUE; write \\, for a comma", assignment);
    if (!text_equal(pair[0], "as") && !text_equal(pair[0], "ckx")) {
        json_set_text(json_object_in(target, "set"), pair[0], pair[1]);
        return true;
    }
    if (!*pair[1])
        return fail_usage(err, "%s= needs a value", pair[0]);
    if (text_equal(pair[0], "ckx") && target_kind(target) == TARGET_LOCAL)
        return fail_usage(err, "the local target is always run by this ckx");
    json_set_text(target, text_equal(pair[0], "as") ? "name" : "ckx", pair[1]);
    return true;
}

static bool read_target(cJSON *target, const char *text, GError **err)
{
    g_auto(GStrv) pieces = text_split_list(text);

    if (!read_place(target, *pieces ? *pieces : "", err))
        return false;
    for (char **piece = pieces + 1; *piece; piece++) {
        if (!read_assignment(target, *piece, err))
            return false;
    }
    return true;
}

cJSON *targets_parse(const cJSON *given, GError **err)
{
    g_autoptr(cJSON) targets = cJSON_CreateArray();
    g_auto(GStrv) texts = levels_named(given);

    for (char **text = texts; *text; text++) {
        cJSON *target = json_push_object(targets);
        if (!read_target(target, *text, err)) {
            g_prefix_error(err, "--target=%s: ", *text);
            return NULL;
        }
        if (levels_find(targets, json_text(target, "name")) != target) {
            error_set(err, CKX_USAGE, "two targets are called %s; name one with ,as=NAME",
                      json_text(target, "name"));
            return NULL;
        }
    }
    return g_steal_pointer(&targets);
}

static bool check_variable(const cJSON *targets, const Plan *plan, const char *key, GError **err)
{
    if (plan_varies(plan, key) && !text_equal(key, "flags"))
        return fail_usage(err, "%s is varied, so a target cannot set it", key);
    /* Elsewhere the braces would be left in the command. */
    JSON_EACH (target, setting_is_built_in(key) ? NULL : targets) {
        if (!json_at(target, "set", key, NULL))
            return fail_usage(err, "the target %s has no value for {%s}; add ,%s=VALUE to it",
                              json_text(target, "name"), key, key);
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

bool targets_add_factor(const cJSON *targets, cJSON *document, GError **err)
{
    g_autoptr(cJSON) levels = cJSON_CreateArray(), bare = json_copy(document);

    /* These may name the factor that is not there yet. */
    for (const char *const *key = WORDS("exclude", "checks", "questions", "fit", "scaling"); *key;
         key++)
        json_remove(bare, *key);

    g_autoptr(Plan) plan = plan_parse(bare, NULL, err);
    if (!plan)
        return false;
    JSON_EACH (target, targets) {
        JSON_EACH (variable, json_get(target, "set")) {
            if (!check_variable(targets, plan, variable->string, err))
                return false;
        }
        cJSON *level = json_push_object(levels);
        json_set_copy(level, "name", json_get(target, "name"));
        json_set_copy(level, "set", json_get(target, "set"));
    }
    give_defaults(levels, plan, document);
    json_set(json_object_in(document, "vary"), TARGET_FACTOR, g_steal_pointer(&levels));
    return true;
}

cJSON *target_narrow(const cJSON *target, const cJSON *document)
{
    cJSON *narrowed = json_copy(document);
    const cJSON *levels = json_at(document, "vary", TARGET_FACTOR, NULL);
    const cJSON *level = levels_find(levels, json_text(target, "name"));

    if (level && json_length(levels) > 1) {
        json_push(json_set(json_get(narrowed, "vary"), TARGET_FACTOR, cJSON_CreateArray()),
                  json_copy(level));
        json_push_unique(json_list_in(narrowed, "narrowed"), TARGET_FACTOR);
    }
    return narrowed;
}
