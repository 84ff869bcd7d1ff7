#include "plan/trends.h"

#include "base/schema.h"
#include "base/text.h"
#include "plan/levels.h"

static const SchemaRow fit_schema[] = {
    {"against", IS_TEXT},
    {"metric", IS_TEXT},
    {"when", IS_OBJECT},
    {"min", IS_NUMBER},
    {"max", IS_NUMBER},
    {"message", IS_TEXT},
    {0},
};

const StructType plan_trend_type = STRUCT_TYPE(
    PlanTrend, {FIELD(PlanTrend, against)}, {FIELD(PlanTrend, metric)}, {FIELD(PlanTrend, when)},
    {FIELD(PlanTrend, min)}, {FIELD(PlanTrend, max)}, {FIELD(PlanTrend, message)});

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

cJSON *trends_asked(const cJSON *options, const char *key)
{
    const cJSON *given = json_get(options, key);
    g_auto(GStrv) words = json_words(cJSON_IsArray(given) ? NULL : given);
    g_autoptr(cJSON) listed = json_from_words(AS_WORDS(words));
    cJSON *trends = cJSON_CreateArray();

    JSON_EACH (item, cJSON_IsArray(given) ? given : listed) {
        if (cJSON_IsString(item))
            json_set_copy(json_push_object(trends), "against", item);
        else
            json_push(trends, json_copy(item));
    }
    return trends;
}

const cJSON *trend_factor(const cJSON *trend, const cJSON *factors)
{
    const char *name = json_text_or(trend, "against", "");
    g_autofree char *variable = g_strconcat("env.", name, NULL);

    return json_get(factors, json_get(factors, name) ? name : variable);
}

static bool check_asked(const cJSON *trend, const char *key, const cJSON *factors, GError **err)
{
    const cJSON *factor = trend_factor(trend, factors);
    bool logarithmic = text_equal(key, "scaling");

    if (!schema_check(trend, fit_schema, true, key, err))
        return false;
    if (!json_text(trend, "against"))
        return fail(err, "%s needs \"against\" to name a factor", key);
    if (!factor)
        return fail(err, "%s: there is no factor \"%s\"", key, json_text(trend, "against"));
    JSON_EACH (level, factor) {
        double value;
        if (!text_to_number(json_text(level, "name"), &value) || (logarithmic && value <= 0))
            return fail(err, "%s: the levels of %s must be numbers%s, but one is \"%s\"", key,
                        factor->string, logarithmic ? " above zero" : "", json_text(level, "name"));
    }
    return true;
}

bool trends_check(const cJSON *options, const cJSON *factors, GError **err)
{
    for (const char *const *key = WORDS("fit", "scaling"); *key; key++) {
        g_autoptr(cJSON) trends = trends_asked(options, *key);
        JSON_EACH (trend, trends) {
            if (!check_asked(trend, *key, factors, err))
                return false;
        }
    }
    return true;
}
