#include "plan/validate.h"

#include <math.h>

#include "base/shell.h"
#include "base/text.h"
#include "plan/levels.h"

bool check_conditions(const Plan *plan, const cJSON *value, GError **err)
{
    JSON_EACH (condition, value)
        if (!plan_check_condition(plan, condition, value->string, err))
            return false;
    return true;
}

bool check_check(const Plan *plan, const void *item, const char *place, GError **err)
{
    const PlanCheck *check = item;

    if (!plan_check_condition(plan, check->when, place, err))
        return false;
    return (check->metric && !(isnan(check->min) && isnan(check->max))) ||
           fail(err, "%s needs a \"metric\", and a \"min\" or a \"max\"", place);
}

bool check_claim(const Plan *plan, const void *item, const char *place, GError **err)
{
    const PlanClaim *claim = item;

    if (isnan(claim->min) && isnan(claim->max))
        return fail(err, "%s needs a \"min\" or a \"max\" for its ratio", place);
    if (claim->min <= 0 || claim->max <= 0 || claim->min >= claim->max)
        return fail(err, "%s: a ratio's bounds must be above 0, and \"min\" below \"max\"", place);
    if (!list_length(plan->vary))
        return fail(err, "%s needs variants to compare: give --vary, or a second --cmd", place);
    if (!plan_check_condition(plan, claim->candidate, place, err) ||
        !plan_check_condition(plan, claim->baseline, place, err))
        return false;
    JSON_EACH (level, claim->baseline)
        if (cJSON_IsArray(level))
            return fail(err, "%s: the baseline has one level of \"%s\"", place, level->string);
    return true;
}

bool check_question(const Plan *plan, const void *item, const char *place, GError **err)
{
    const PlanQuestion *question = item;
    GStrv pair = question->interaction;

    if (!plan_check_condition(plan, question->when, place, err))
        return false;
    if (pair && *pair)
        return (g_strv_length(pair) == 2 && list_find(plan->vary, pair[0]) &&
                list_find(plan->vary, pair[1])) ||
               fail(err, "%s needs \"interaction\" to name two factors", place);
    return question->of_best ||
           (question->best ? list_find(plan->vary, question->best) : plan->side_by_side) ||
           fail(err, "%s needs \"best\" to name a factor, or else a \"side_by_side\" table", place);
}

bool check_side_by_side(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    JSON_EACH (column, value)
        if (!cJSON_IsString(column))
            return fail(err, "side_by_side: \"%s\" must be a metric's name or a pattern",
                        column->string);
    return true;
}

bool check_extractors(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    JSON_EACH (extractor, value) {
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

bool check_trace(const Plan *plan, G_GNUC_UNUSED const cJSON *value, GError **err)
{
    return probe_check_name(plan->trace, err);
}

bool check_governor(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    return is_variable_name(value->valuestring) ||
           fail(err, "%s must be max, min or a governor's name, not \"%s\"", value->string,
                value->valuestring);
}

bool check_leftovers(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    return g_strv_contains(WORDS("refuse", "ignore"), value->valuestring) ||
           fail(err, "leftovers must be refuse or ignore, not \"%s\"", value->valuestring);
}

bool check_interval(G_GNUC_UNUSED const Plan *plan, const cJSON *value, GError **err)
{
    const char *name = cJSON_IsString(value) ? value->valuestring : "t";

    return text_equal(name, "t") || g_ascii_strcasecmp(name, "bca") == 0 ||
           fail_usage(err, "--interval must be t or bca, not \"%s\"", name);
}

bool check_is_searching(const Plan *plan, const cJSON *value, GError **err)
{
    return plan->search ||
           fail(err, "%s belongs to a search; add one, as in --search=gcc", value->string);
}

static bool check_not_gated(const Plan *plan, const char *what, GError **err)
{
    return !plan->gate ||
           fail(err, "a gate looks for a loss, and %s for a gain; give one or the other", what);
}

bool check_search(const Plan *plan, G_GNUC_UNUSED const cJSON *value, GError **err)
{
    if (!check_not_gated(plan, "a search", err))
        return false;
    if (list_length(plan->vary))
        return fail(err, "a search varies flags and nothing else, but \"%s\" is varied too",
                    ((const Factor *)plan->vary->pdata[0])->name);
    return !plan->baseline ||
           fail(err, "the baseline of a search is set by its fixed flags, as in --flags=-O2");
}

bool check_confirm(const Plan *plan, G_GNUC_UNUSED const cJSON *value, GError **err)
{
    if (plan->search)
        return plan->confirm ||
               fail(err, "a search is always confirmed, or its winner could be mere luck");
    if (plan->confirm && !check_not_gated(plan, "confirm", err))
        return false;
    return !plan->confirm || list_length(plan->vary) ||
           fail(err, "confirm needs variants to choose from: give --vary, or a second --cmd");
}
