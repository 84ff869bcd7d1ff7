#include "plan/size.h"

#include <string.h>

#include "base/json_print.h"

static size_t bytes_of(const cJSON *node)
{
    g_autofree char *text = json_print(node, JSON_COMPACT);
    return strlen(text);
}

static bool check_members(const cJSON *node, const char *name, GError **err)
{
    int most = cJSON_IsObject(node) ? PLAN_MAX_KEYS : PLAN_MAX_LEVELS;

    if (json_length(node) > most)
        return fail(err, "\"%.80s\" has more than the limit of %d members", name, most);
    JSON_EACH (member, node) {
        if (!check_members(member, member->string ? member->string : name, err))
            return false;
    }
    return true;
}

bool plan_check_size(const cJSON *document, GError **err)
{
    if (bytes_of(document) > PLAN_MAX_BYTES)
        return fail(err, "the plan is larger than the limit of %d MiB", PLAN_MAX_BYTES >> 20);
    if (json_depth(document) > JSON_MAX_INNER_DEPTH)
        return fail(err, "the plan is nested more than %d deep", JSON_MAX_INNER_DEPTH);
    return check_members(document, "plan", err);
}

bool plan_check_levels(const Plan *plan, GError **err)
{
    guint levels = 0;

    LIST_EACH (const Factor, factor, plan->vary)
        levels += list_length(factor->levels);
    return levels <= PLAN_MAX_LEVELS ||
           fail(err, "a plan may have at most %d levels in all", PLAN_MAX_LEVELS);
}

bool plan_check_expansion(const Plan *plan, double variants, GError **err)
{
    /* Besides their text. A setting is a node of cJSON's. */
    enum { BYTES_OF_A_SETTING = 64, BYTES_OF_A_LEVEL = 19 };
    double each =
        (double)bytes_of(plan->settings) + BYTES_OF_A_SETTING * json_length(plan->settings);

    LIST_EACH (const Factor, factor, plan->vary)
        LIST_EACH (const Level, level, factor->levels)
            each += (double)(strlen(level->name) + bytes_of(level->set) + BYTES_OF_A_LEVEL) /
                    factor->levels->len;
    return each * variants <= PLAN_MAX_EXPANDED_BYTES ||
           fail_usage(err,
                      "the settings of the %.0f variants come to more than the limit of %d MiB",
                      variants, PLAN_MAX_EXPANDED_BYTES >> 20);
}
