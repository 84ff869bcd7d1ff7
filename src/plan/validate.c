#include "plan/validate.h"

#include "base/schema.h"
#include "base/shell.h"
#include "base/text.h"
#include "plan/levels.h"
#include "plan/trends.h"

static const SchemaRow check_schema[] = {
    {"metric", IS_TEXT}, {"min", IS_NUMBER},   {"max", IS_NUMBER},
    {"when", IS_OBJECT}, {"message", IS_TEXT}, {0},
};

static const SchemaRow question_schema[] = {{"ask", IS_TEXT},     {"best", IS_TEXT},
                                            {"of_best", IS_TEXT}, {"interaction", IS_WORDS},
                                            {"when", IS_OBJECT},  {0}};

/* Exclusions and the `when` of a check name levels, and a misspelt one would never match. */
bool plan_check_condition(const Plan *plan, const cJSON *condition, const char *place, GError **err)
{
    if (!shape_check(condition, IS_OBJECT, place, err))
        return false;
    JSON_EACH (term, condition) {
        const cJSON *levels = json_get(plan->factors, term->string);
        if (!levels)
            return fail(err, "%s: there is no factor \"%s\"", place, term->string);
        if (json_has_text(json_get(plan->document, "narrowed"), term->string))
            continue;

        g_auto(GStrv) names = levels_named(term);
        for (char **name = names; *name; name++) {
            if (!levels_find(levels, *name))
                return fail(err, "%s: \"%s\" has no level \"%s\"", place, term->string, *name);
        }
    }
    return true;
}

static bool check_conditions(const Plan *plan, GError **err)
{
    int number = 0;

    for (const char *const *key = WORDS("exclude", "only"); *key; key++) {
        JSON_EACH (condition, json_get(plan->document, *key)) {
            if (!plan_check_condition(plan, condition, *key, err))
                return false;
        }
    }
    JSON_EACH (check, json_get(plan->document, "checks")) {
        g_autofree char *place = g_strdup_printf("check %d", ++number);
        if (!schema_check(check, check_schema, true, place, err) ||
            (json_get(check, "when") &&
             !plan_check_condition(plan, json_get(check, "when"), place, err)))
            return false;
        if (!json_text(check, "metric") || !(json_get(check, "min") || json_get(check, "max")))
            return fail(err, "%s needs a \"metric\", and a \"min\" or a \"max\"", place);
    }
    return true;
}

static bool check_questions(const Plan *plan, GError **err)
{
    int number = 0;

    JSON_EACH (column, json_get(plan->document, "side_by_side")) {
        if (!cJSON_IsString(column))
            return fail(err, "side_by_side: \"%s\" must be a metric's name or a pattern",
                        column->string);
    }
    JSON_EACH (question, json_get(plan->document, "questions")) {
        g_autofree char *place = g_strdup_printf("question %d", ++number);
        const char *factor = json_text(question, "best");
        if (!schema_check(question, question_schema, true, place, err) ||
            (json_get(question, "when") &&
             !plan_check_condition(plan, json_get(question, "when"), place, err)))
            return false;
        g_auto(GStrv) pair = json_words(json_get(question, "interaction"));
        if (*pair && (g_strv_length(pair) != 2 || !json_get(plan->factors, pair[0]) ||
                      !json_get(plan->factors, pair[1])))
            return fail(err, "%s needs \"interaction\" to name two factors", place);
        if (*pair || json_text(question, "of_best"))
            continue;
        if (factor ? !json_get(plan->factors, factor) : !json_get(plan->document, "side_by_side"))
            return fail(err, "%s needs \"best\" to name a factor, or else a \"side_by_side\" table",
                        place);
    }
    return true;
}

static bool check_trends(const Plan *plan, GError **err)
{
    for (const char *const *key = WORDS("fit", "scaling"); *key; key++) {
        JSON_EACH (trend, json_get(plan->document, *key)) {
            if (json_get(trend, "when") &&
                !plan_check_condition(plan, json_get(trend, "when"), *key, err))
                return false;
        }
    }
    return trends_check(plan->document, plan->factors, err);
}

static bool check_instruments(const Plan *plan, GError **err)
{
    if (!text_equal(json_text_or(plan->document, "trace", "opencl"), "opencl"))
        return fail(err, "trace must be opencl, not \"%s\"", json_text(plan->document, "trace"));
    if (!g_strv_contains(WORDS("refuse", "ignore"),
                         json_text_or(plan->document, "leftovers", "refuse")))
        return fail(err, "leftovers must be refuse or ignore, not \"%s\"",
                    json_text(plan->document, "leftovers"));
    for (const char *const *key = WORDS("cpu_freq", "gpu_freq"); *key; key++) {
        const char *wanted = json_text_or(plan->document, *key, "max");
        if (!is_variable_name(wanted))
            return fail(err, "%s must be max, min or a governor's name, not \"%s\"", *key, wanted);
    }
    return true;
}

static bool check_extractors(const Plan *plan, GError **err)
{
    JSON_EACH (extractor, json_get(plan->document, "extract")) {
        g_autoptr(GError) invalid = NULL;
        if (!cJSON_IsString(extractor))
            return fail(err, "extract: \"%s\" must be a regular expression", extractor->string);
        if (g_strv_contains(WORDS("wall_time", "user_time", "system_time", "peak_rss"),
                            extractor->string))
            return fail(err, "extract: ckx measures %s itself; choose another name",
                        extractor->string);

        g_autoptr(GRegex) regex = g_regex_new(extractor->valuestring, G_REGEX_RAW, 0, &invalid);
        if (!regex)
            return fail(err, "extract: %s: %s", extractor->string, invalid->message);
        if (!g_regex_get_capture_count(regex))
            return fail(err, "extract: %s: put brackets around the number, as in 'time: ([0-9.]+)'",
                        extractor->string);
    }
    return true;
}

bool plan_validate(const Plan *plan, GError **err)
{
    return check_conditions(plan, err) && check_trends(plan, err) && check_extractors(plan, err) &&
           check_questions(plan, err) && check_instruments(plan, err);
}
