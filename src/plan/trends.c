#include "plan/trends.h"

#include "base/schema.h"
#include "base/text.h"
#include "plan/levels.h"

const StructType plan_trend_type = STRUCT_TYPE(
    PlanTrend, {FIELD(PlanTrend, against), .shape = IS_TEXT},
    {FIELD(PlanTrend, metric), .shape = IS_TEXT}, {FIELD(PlanTrend, when), .shape = IS_OBJECT},
    {FIELD(PlanTrend, min), .shape = IS_NUMBER}, {FIELD(PlanTrend, max), .shape = IS_NUMBER},
    {FIELD(PlanTrend, message), .shape = IS_TEXT});

GPtrArray *trends_read(const cJSON *given)
{
    g_auto(GStrv) words = json_words(cJSON_IsArray(given) ? NULL : given);
    g_autoptr(cJSON) listed = json_from_words(AS_WORDS(words));
    GPtrArray *trends = g_ptr_array_new();

    JSON_EACH (item, cJSON_IsArray(given) ? given : listed) {
        PlanTrend *trend = list_add(&trends, struct_read(&plan_trend_type, item));
        if (cJSON_IsString(item))
            trend->against = g_strdup(item->valuestring);
    }
    return trends;
}

const Factor *trend_find_factor(const PlanTrend *trend, const GPtrArray *factors)
{
    const char *name = trend->against ? trend->against : "";
    g_autofree char *variable = g_strconcat("env.", name, NULL);
    const Factor *factor = list_find(factors, name);

    return factor ? factor : list_find(factors, variable);
}

static bool check_factors(const Plan *plan, const char *key, const GPtrArray *factors, GError **err)
{
    bool logarithmic = text_equal(key, "scaling");

    LIST_EACH (const PlanTrend, trend, logarithmic ? plan->scaling : plan->fit) {
        const Factor *factor = trend_find_factor(trend, factors);
        if (!trend->against)
            return fail(err, "%s needs \"against\" to name a factor", key);
        if (!factor)
            return fail(err, "%s: there is no factor \"%s\"", key, trend->against);
        LIST_EACH (const Level, level, factor->levels) {
            double value;
            if (!text_to_number(level->name, &value) || (logarithmic && value <= 0))
                return fail(err, "%s: the levels of %s must be numbers%s, but one is \"%s\"", key,
                            factor->name, logarithmic ? " above zero" : "", level->name);
        }
    }
    return true;
}

bool check_trend(const Plan *plan, const void *trend, const char *place, GError **err)
{
    return plan_check_condition(plan, ((const PlanTrend *)trend)->when, place, err);
}

bool check_trends(const Plan *plan, const cJSON *given, GError **err)
{
    return check_factors(plan, given->string, plan->vary, err);
}

bool trends_fit_factors(const Plan *plan, const GPtrArray *factors, GError **err)
{
    return check_factors(plan, "fit", factors, err) && check_factors(plan, "scaling", factors, err);
}
