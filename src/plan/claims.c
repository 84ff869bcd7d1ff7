#include "plan/claims.h"

#include <string.h>

#include "base/schema.h"
#include "base/text.h"
#include "plan/levels.h"
#include "plan/validate.h"

static const SchemaRow claim_schema[] = {
    {"says", IS_TEXT},
    {"metric", IS_TEXT},
    {"candidate", IS_OBJECT},
    {"baseline", IS_OBJECT},
    {"min", IS_NUMBER},
    {"max", IS_NUMBER},
    {0},
};

static bool add_short_form(cJSON *document, const char *text, GError **err)
{
    const char *sign = strpbrk(text, "<>");
    g_autofree char *subject = sign ? g_strstrip(g_strndup(text, sign - text)) : NULL;
    g_autofree char *figure = sign ? g_strstrip(g_strdup(sign + 1 + (sign[1] == '='))) : NULL;
    double bound;

    if (!sign || !*subject || !text_to_number(figure, &bound))
        return fail(err,
                    "claim: write 'ratio<0.5', or a metric's ratio as in 'peak_rss>2', not \"%s\"",
                    text);

    cJSON *claim = json_push_object(json_list_in(document, "claims"));
    json_set_text(claim, "metric", text_equal(subject, "ratio") ? NULL : subject);
    json_set_number(claim, *sign == '<' ? "max" : "min", bound);
    return true;
}

static bool check_claim(const Plan *plan, const cJSON *claim, const char *place, GError **err)
{
    double least = json_number(claim, "min"), most = json_number(claim, "max");

    if (!schema_check(claim, claim_schema, true, place, err))
        return false;
    if (!json_get(claim, "min") && !json_get(claim, "max"))
        return fail(err, "%s needs a \"min\" or a \"max\" for its ratio", place);
    if (least <= 0 || most <= 0 || least >= most)
        return fail(err, "%s: a ratio's bounds must be above 0, and \"min\" below \"max\"", place);
    if (!json_first(plan->factors))
        return fail(err, "%s needs variants to compare: give --vary, or a second --cmd", place);
    for (const char *const *side = WORDS("candidate", "baseline"); *side; side++) {
        if (json_get(claim, *side) &&
            !plan_check_condition(plan, json_get(claim, *side), place, err))
            return false;
    }
    JSON_EACH (level, json_get(claim, "baseline")) {
        if (cJSON_IsArray(level))
            return fail(err, "%s: the baseline has one level of \"%s\"", place, level->string);
    }
    return true;
}

bool claims_read(Plan *plan, GError **err)
{
    g_auto(GStrv) short_forms = levels_named(json_get(plan->document, "claim"));
    int number = 0;

    json_remove(plan->document, "claim");
    for (char **text = short_forms; *text; text++) {
        if (!add_short_form(plan->document, *text, err))
            return false;
    }
    JSON_EACH (claim, json_get(plan->document, "claims")) {
        g_autofree char *place = g_strdup_printf("claim %d", ++number);
        if (!check_claim(plan, claim, place, err))
            return false;
    }
    return true;
}
