#include "plan/plan.h"

#include <math.h>
#include <string.h>

#include "base/schema.h"
#include "base/shell.h"
#include "base/text.h"
#include "plan/claims.h"
#include "plan/gates.h"
#include "plan/levels.h"
#include "plan/search.h"
#include "plan/size.h"
#include "plan/validate.h"

#define DEFAULT_BUDGET_SECONDS 60
#define DEFAULT_MAX_ROUNDS 160
#define MAX_SAMPLE_REPETITIONS 10000
#define MAX_SECONDS 1e7
#define IS_AMOUNT (IS_NUMBER | IS_TEXT)

static const SchemaRow plan_schema[] = {
    {"program", IS_TEXT},
    {"cmd", IS_TEXT | IS_LIST},
    {"name", IS_TEXT | IS_LIST},
    {"cmd_key", IS_TEXT},
    {"args", IS_TEXT},
    {"flags", IS_TEXT},
    {"lflags", IS_TEXT},
    {"speed", IS_FLAG},
    {"size", IS_FLAG},
    {"static", IS_FLAG},
    {"compiler_vars", IS_VARIABLES},
    {"repeat", IS_AMOUNT},
    {"skip_calibration", IS_FLAG},
    {"calibration_time", IS_AMOUNT},
    {"calibration_max", IS_AMOUNT},
    {"skip_output_validation", IS_FLAG},
    {"device", IS_AMOUNT},
    {"dataset_uoa", IS_TEXT},
    {"dataset_file", IS_TEXT},
    {"env", IS_OBJECT},
    {"deps", IS_OBJECT},
    {"build", IS_TEXT},
    {"prepare", IS_TEXT},
    {"rev", IS_AMOUNT},
    {"revisions", IS_OBJECT},
    {"include", IS_TEXT | IS_LIST},
    {"vary", IS_OBJECT},
    {"exclude", IS_LIST},
    {"only", IS_LIST},
    {"search", IS_TEXT | IS_LIST},
    {"samples", IS_AMOUNT},
    {"search_budget", IS_AMOUNT},
    {"sample_repetitions", IS_AMOUNT},
    {"confirm", IS_FLAG},
    {"pareto", IS_TEXT},
    {"checks", IS_LIST},
    {"claim", IS_TEXT | IS_LIST},
    {"claims", IS_LIST},
    {"repetitions", IS_AMOUNT},
    {"warmup", IS_AMOUNT},
    {"max_rounds", IS_AMOUNT},
    {"budget", IS_AMOUNT},
    {"timeout", IS_AMOUNT},
    {"seed", IS_AMOUNT},
    {"cpus", IS_AMOUNT},
    {"counters", IS_FLAG},
    {"trace", IS_TEXT},
    {"dvdt_prof", IS_FLAG},
    {"cpu_freq", IS_TEXT},
    {"gpu_freq", IS_TEXT},
    {"extract", IS_OBJECT},
    {"same_output", IS_FLAG},
    {"tolerance", IS_AMOUNT},
    {"metric", IS_WORDS},
    {"by", IS_WORDS},
    {"baseline", IS_AMOUNT},
    {"margin", IS_AMOUNT},
    {"gate", IS_AMOUNT | IS_LIST},
    {"leftovers", IS_TEXT},
    {"running_total", IS_WORDS},
    {"interval", IS_TEXT},
    {"higher_is_better", IS_WORDS},
    {"lower_is_better", IS_WORDS},
    {"unit", IS_OBJECT},
    {"side_by_side", IS_OBJECT},
    {"questions", IS_LIST},
    {"fit", IS_TEXT | IS_LIST},
    {"scaling", IS_TEXT | IS_LIST},
    {"description", IS_TEXT},
    {"narrowed", IS_WORDS},
    {0},
};

bool plan_has_key(const char *key)
{
    const SchemaRow *row = plan_schema;

    while (row->key && !text_equal(row->key, key))
        row++;
    return row->key != NULL;
}

bool setting_is_built_in(const char *key)
{
    return text_after(key, "env.") || text_after(key, "deps.") ||
           g_strv_contains(WORDS("dataset_uoa", "dataset_file", "rev"), key) ||
           g_strv_contains(
               WORDS("cmd", "cmd_key", "args", "flags", "lflags", "device", "build", "prepare"),
               key);
}

bool plan_varies(const Plan *plan, const char *key)
{
    JSON_EACH (factor, plan->factors) {
        JSON_EACH (level, factor) {
            if (json_at(level, "set", key, NULL))
                return true;
        }
    }
    return false;
}

bool settings_add(cJSON *settings, const char *key, const cJSON *value, GError **err)
{
    if (cJSON_IsObject(value) &&
        (text_equal(key, "env") || text_equal(key, "deps") || text_after(key, "deps."))) {
        JSON_EACH (member, value) {
            g_autofree char *inner = g_strconcat(key, ".", member->string, NULL);
            if (!settings_add(settings, inner, member, err))
                return false;
        }
        return true;
    }

    g_autofree char *text = json_scalar_text(value);
    const char *of_package = text_after(key, "deps.") ? strstr(key, ".env.") : NULL;
    const char *variable = of_package ? of_package + strlen(".env.") : text_after(key, "env.");
    if (!text)
        return fail(err, "\"%s\" must be a string or a number", key);
    if (variable && !is_variable_name(variable))
        return fail(err, "%s: \"%s\" cannot be the name of a variable", key, variable);
    json_set_text(settings, key, text);
    return true;
}

/* Reads a number, written as one or as text, and leaves it in the document as a number. */
static bool read_amount(Plan *plan, const char *key, double least, double most, bool whole,
                        double *value, GError **err)
{
    g_autofree char *text = json_scalar_text(json_get(plan->document, key));

    if (!text)
        return true;
    if (!text_to_number(g_strstrip(text), value) || *value < least || *value > most ||
        (whole && *value != floor(*value)))
        return fail(err, "%s must be a %snumber from %.10g to %.10g, not \"%s\"", key,
                    whole ? "whole " : "", least, most, text);
    json_set_number(plan->document, key, *value);
    return true;
}

static bool read_count(Plan *plan, const char *key, int least, int *count, GError **err)
{
    double value = *count;
    bool valid = read_amount(plan, key, least, PLAN_MAX_ROUNDS, true, &value, err);

    if (valid)
        *count = (int)value;
    return valid;
}

static bool read_cpus(Plan *plan, GError **err)
{
    g_autofree char *text = json_scalar_text(json_get(plan->document, "cpus"));
    g_auto(GStrv) ranges = text_split(text, ",");

    for (char **range = ranges; *range; range++) {
        g_auto(GStrv) ends = g_strsplit(*range, strstr(*range, "..") ? ".." : "-", 2);
        guint64 first, last;
        if (!g_ascii_string_to_unsigned(ends[0], 10, 0, LAUNCH_MAX_CPUS - 1, &first, NULL) ||
            !g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, first, LAUNCH_MAX_CPUS - 1,
                                        &last, NULL))
            return fail(err, "cpus must be a list such as 0 or 0,2-3, not \"%s\"", text);
        for (guint64 cpu = first; cpu <= last; cpu++)
            plan->cpus[cpu / 8] |= 1 << cpu % 8;
        plan->pinned = true;
    }
    return true;
}

/* One gate for everything is left in the document as a number. */
static bool read_gates(Plan *plan, GError **err)
{
    g_autoptr(cJSON) gates = gates_parse(json_get(plan->document, "gate"), err);

    if (json_length(gates) == 1)
        json_set_copy(plan->document, "gate", json_get(gates, GATE_FOR_ALL));
    return gates != NULL;
}

static bool read_rule(Plan *plan, GError **err)
{
    double unused;

    if (!read_count(plan, "repetitions", 1, &plan->repetitions, err))
        return false;
    plan->warmup = plan->repetitions ? 0 : 1;
    plan->max_rounds = DEFAULT_MAX_ROUNDS;
    plan->budget = DEFAULT_BUDGET_SECONDS;
    plan->same_output =
        json_yes(plan->document, "same_output") || json_get(plan->document, "tolerance");
    plan->counters = !json_get(plan->document, "counters") || json_yes(plan->document, "counters");
    return read_count(plan, "warmup", 0, &plan->warmup, err) &&
           read_count(plan, "max_rounds", 2, &plan->max_rounds, err) &&
           read_amount(plan, "budget", 0.001, MAX_SECONDS, false, &plan->budget, err) &&
           read_amount(plan, "timeout", 0.001, MAX_SECONDS, false, &plan->timeout, err) &&
           read_amount(plan, "tolerance", 0, 1e9, false, &plan->tolerance, err) &&
           read_amount(plan, "repeat", 1, G_MAXINT, true, &unused, err) &&
           read_amount(plan, "calibration_time", 0.001, MAX_SECONDS, false, &unused, err) &&
           read_amount(plan, "calibration_max", 1, 1000, true, &unused, err) &&
           read_amount(plan, "seed", 0, G_MAXINT, true, &unused, err) &&
           read_amount(plan, "samples", 1, PLAN_MAX_VARIANTS, true, &unused, err) &&
           read_amount(plan, "search_budget", 0.001, MAX_SECONDS, false, &unused, err) &&
           read_amount(plan, "sample_repetitions", 1, MAX_SAMPLE_REPETITIONS, true, &unused, err) &&
           read_amount(plan, "margin", 0, 99, false, &unused, err) && read_gates(plan, err) &&
           read_cpus(plan, err);
}

static bool overrides_everywhere(const cJSON *levels, const cJSON *setting)
{
    bool differs = false;

    JSON_EACH (level, levels) {
        const cJSON *value = json_at(level, "set", setting->string, NULL);
        if (!value)
            return false;
        differs = differs || !json_equal(value, setting);
    }
    return differs;
}

static bool read_workload(Plan *plan, GError **err)
{
    JSON_EACH (member, plan->document) {
        const char *key = member->string;
        bool is_setting = text_equal(key, "env") || text_equal(key, "deps") ||
                          (setting_is_built_in(key) && !text_equal(key, "cmd"));
        if (is_setting && !settings_add(plan->settings, key, member, err))
            return false;
    }
    plan->program = json_text(plan->document, "program");
    if (!levels_read_commands(plan, err) || !levels_read_factors(plan, err))
        return false;
    JSON_EACH (setting, plan->settings) {
        JSON_EACH (factor, text_equal(setting->string, "flags") ? NULL : plan->factors) {
            if (overrides_everywhere(factor, setting))
                return fail(err, "%s is both fixed and varied, by the factor \"%s\"",
                            setting->string, factor->string);
        }
    }
    return true;
}

bool check_said_once(const cJSON *earlier, const cJSON *member, GError **err)
{
    g_autofree char *first = json_scalar_text(earlier), *second = json_scalar_text(member);

    return !earlier || json_equal(earlier, member) || (first && text_equal(first, second)) ||
           fail_usage(err, "\"%s\" is given twice, as \"%s\" and as \"%s\"; keep one",
                      member->string, first ? first : "{...}", second ? second : "{...}");
}

bool plan_nest_dotted_keys(cJSON *document, const char *origin, GError **err)
{
    for (const char *const *group = WORDS("env", "deps"); *group; group++) {
        g_autofree char *place = g_strdup_printf("%s: \"%s\"", origin, *group);
        const cJSON *nested = json_get(document, *group);
        if (nested && !shape_check(nested, IS_OBJECT, place, err))
            return false;

        for (cJSON *member = json_first(document), *next; member; member = next) {
            const char *rest = text_after(member->string, *group);
            next = member->next;
            if (rest && *rest == '.') {
                if (!check_said_once(json_at(document, *group, rest + 1, NULL), member, err))
                    return fail_in(err, "%s: ", origin);
                json_set_copy(json_object_in(document, *group), rest + 1, member);
                cJSON_Delete(cJSON_DetachItemViaPointer(document, member));
            }
        }
    }
    return true;
}

Plan *plan_parse(const cJSON *document, const char *origin, GError **err)
{
    if (!plan_check_size(document, err)) {
        if (origin)
            g_prefix_error(err, "%s: ", origin);
        return NULL;
    }

    g_autoptr(Plan) plan = g_new0(Plan, 1);
    plan->document = json_copy(document);
    plan->settings = cJSON_CreateObject();
    plan->factors = cJSON_CreateObject();
    plan->parameters = cJSON_CreateArray();

    const char *place = origin ? origin : "the plan";
    if (!shape_check(document, IS_OBJECT, place, err) ||
        !plan_nest_dotted_keys(plan->document, place, err) ||
        !schema_check(plan->document, plan_schema, true, place, err))
        return NULL;
    if (read_rule(plan, err) && read_workload(plan, err) && plan_validate(plan, err) &&
        search_check(plan, err) && claims_read(plan, err))
        return g_steal_pointer(&plan);
    if (origin)
        g_prefix_error(err, "%s: ", origin);
    return NULL;
}

void plan_free(Plan *plan)
{
    cJSON_Delete(plan->document);
    cJSON_Delete(plan->settings);
    cJSON_Delete(plan->factors);
    cJSON_Delete(plan->parameters);
    g_free(plan);
}
