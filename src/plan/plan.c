#include "plan/plan.h"

#include <math.h>
#include <string.h>

#include "base/hand_written.h"
#include "base/json_print.h"
#include "base/text.h"
#include "plan/factors.h"
#include "plan/gates.h"
#include "plan/levels.h"
#include "plan/size.h"

#define MEMBER(T) (*(T *)(void *)((char *)plan + key->option.field.offset))

/* The value in the one form that its member is read from. */
static cJSON *plain_value(const PlanKey *key, const cJSON *document, const cJSON *value)
{
    FieldKind kind = key->option.field.kind;
    g_autofree char *text = json_scalar_text(value);

    if (key->option.type == OPT_FLAG)
        return cJSON_CreateBool(json_yes(document, value->string));
    if (kind == KIND_WORDS && key->option.type == OPT_LIST && text)
        return json_from_words(WORDS(text));
    if (kind == KIND_ENUM) {
        g_autofree char *lower = g_ascii_strdown(text, -1);
        return cJSON_CreateString(lower);
    }
    return kind == KIND_TEXT ? cJSON_CreateString(text) : json_copy(value);
}

static void set_default(Plan *plan, const PlanKey *key)
{
    FieldKind kind = key->option.field.kind;

    if (kind == KIND_NUMBER)
        MEMBER(double) = key->initial;
    else if (kind == KIND_INT)
        MEMBER(int) = (int)key->initial;
    else if (kind == KIND_BOOL)
        MEMBER(bool) = key->initial != 0;
    else if (kind == KIND_WORDS)
        MEMBER(GStrv) = g_new0(char *, 1);
}

Plan *plan_read(const cJSON *document)
{
    Plan *plan = struct_new(plan_keys_type());
    g_autoptr(cJSON) plain = cJSON_CreateObject();

    PLAN_KEYS_EACH (key) {
        const cJSON *value = json_get(document, key->option.name);
        set_default(plan, key);
        if (!value || !key->option.field.member || key->option.field.type == &factor_type ||
            !shape_check(value, key->option.type == OPT_NUMBER ? IS_NUMBER : plan_key_shape(key),
                         "", NULL))
            continue;
        if (key->read)
            MEMBER(GPtrArray *) = key->read(value);
        else
            json_set_new(plain, value->string, plain_value(key, document, value));
    }
    struct_read_into(plan_keys_type(), plain, plan);

    if (plan->warmup < 0)
        plan->warmup = plan->repetitions ? 0 : 1;
    /* An undecided gate stops a pipeline, so it may use its budget. */
    plan->last_round =
        plan->max_rounds * (list_length(plan->gate) && !json_get(document, "max_rounds") ? 4 : 1);
    plan->probe = probe_of_plan(document);
    if (plan->probe && !plan->trace)
        plan->trace = g_strdup(plan->probe->name);
    plan->same_output = plan->same_output_asked == MAYBE_YES || json_get(document, "tolerance");
    plan->staged = plan->search || plan->confirm;
    return plan;
}

bool plan_check_analysis(const cJSON *document, GError **err)
{
    return check_gates(NULL, json_get(document, "gate"), err) &&
           check_interval(NULL, json_get(document, "interval"), err);
}

/* A number may be written as text, and is kept as a number. */
static bool settle_number(cJSON *document, const PlanKey *key, GError **err)
{
    const char *name = key->option.name;
    g_autofree char *text = json_scalar_text(json_get(document, name));
    bool whole = key->option.field.kind == KIND_INT;
    double value;

    if (!text)
        return true;
    if (!text_to_number(g_strstrip(text), &value) || value < key->least || value > key->most ||
        (whole && value != floor(value)))
        return fail(err, "%s must be a %snumber from %.10g to %.10g, not \"%s\"", name,
                    whole ? "whole " : "", key->least, key->most, text);
    json_set_number(document, name, value);
    return true;
}

/* Such as "ratio<0.05". */
static bool add_short_claim(cJSON *document, const char *text, GError **err)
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

/* Brings the document to the form that a record keeps. */
static bool settle(cJSON *document, GError **err)
{
    g_auto(GStrv) short_claims = levels_named(json_get(document, "claim"));

    PLAN_KEYS_EACH (key)
        if (key->option.type == OPT_NUMBER && !settle_number(document, key, err))
            return false;
    json_remove(document, "claim");
    for (char **text = short_claims; *text; text++)
        if (!add_short_claim(document, *text, err))
            return false;
    return true;
}

static bool read_cpus(const char *key, const char *list, uint8_t *cpus, bool *pinned, GError **err)
{
    g_auto(GStrv) ranges = text_split(list, ",");

    for (char **range = ranges; *range; range++) {
        g_auto(GStrv) ends = g_strsplit(*range, strstr(*range, "..") ? ".." : "-", 2);
        guint64 first, last;
        if (!g_ascii_string_to_unsigned(ends[0], 10, 0, LAUNCH_MAX_CPUS - 1, &first, NULL) ||
            !g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, first, LAUNCH_MAX_CPUS - 1,
                                        &last, NULL))
            return fail(err, "%s must be a list such as 0 or 0,2-3, not \"%s\"", key, list);
        for (guint64 cpu = first; cpu <= last; cpu++)
            cpus[cpu / 8] |= 1 << cpu % 8;
        *pinned = true;
    }
    return true;
}

static bool check_items(const Plan *plan, const PlanKey *key, const cJSON *list, GError **err)
{
    guint index = 0;

    JSON_EACH (written, list) {
        const void *item = MEMBER(GPtrArray *)->pdata[index++];
        g_autofree char *place =
            key->item ? g_strdup_printf("%s %u", key->item, index) : g_strdup(list->string);
        bool is_short = key->read && cJSON_IsString(written);
        if (!(is_short || struct_check(key->option.field.type, written, true, place, err)) ||
            !key->check_item(plan, item, place, err))
            return false;
    }
    return true;
}

static bool check_keys(const Plan *plan, GError **err)
{
    PLAN_KEYS_EACH (key) {
        const cJSON *value = json_get(plan->document, key->option.name);
        if (value && key->check_item && !check_items(plan, key, value, err))
            return false;
        if (value && key->check && !key->check(plan, value, err))
            return false;
    }
    return true;
}

static bool check_shapes(const cJSON *document, const char *place, GError **err)
{
    g_autoptr(GArray) rows = g_array_new(true, true, sizeof(SchemaRow));

    PLAN_KEYS_EACH (key)
        g_array_append_vals(rows, &(SchemaRow){key->option.name, plan_key_shape(key)}, 1);
    return schema_check(document, &g_array_index(rows, SchemaRow, 0), true, place, err);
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

/* Takes the document, whose keys are known to have the right types. */
static Plan *read_checked(cJSON *document, GError **err)
{
    bool settled = settle(document, err);
    g_autoptr(Plan) plan = plan_read(document);

    plan->document = document;
    if (!settled || !read_cpus("cpus", plan->cpu_list, plan->cpus, &plan->pinned, err) ||
        !read_cpus("serve_cpus", plan->serve_cpus, plan->server_cpus, &plan->server_pinned, err) ||
        !factors_read(plan, json_get(document, "vary"), err) || !check_keys(plan, err))
        return NULL;

    /* One gate for everything is kept as a number. */
    const Gate *for_all = list_find(plan->gate, GATE_FOR_ALL);
    if (for_all && plan->gate->len == 1)
        json_set_number(document, "gate", for_all->percent);
    return g_steal_pointer(&plan);
}

Plan *plan_parse(const cJSON *given, const char *origin, GError **err)
{
    const char *place = origin ? origin : "the plan";
    Plan *plan = NULL;

    if (json_length(json_get(given, "vary")) > PLAN_MAX_FACTORS) {
        error_set(err, CKX_FAILED, "a plan may have at most %d factors", PLAN_MAX_FACTORS);
    } else if (plan_check_size(given, err)) {
        g_autoptr(cJSON) document = json_copy(given);
        if (!shape_check(document, IS_OBJECT, place, err) ||
            !plan_nest_dotted_keys(document, place, err) || !check_shapes(document, place, err))
            return NULL;
        plan = read_checked(g_steal_pointer(&document), err);
    }
    if (!plan && origin)
        g_prefix_error(err, "%s: ", origin);
    return plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    cJSON_Delete(plan->document);
    cJSON_Delete(plan->settings);
    cJSON_Delete(plan->parameters);
    struct_free(plan_keys_type(), plan);
}

void plan_set_repeat(Plan *plan, int repeat)
{
    plan->repeat = repeat;
    json_set_number(plan->document, "repeat", repeat);
}

bool plan_names_metric(const Plan *plan, const char *metric)
{
    PLAN_KEYS_EACH (key) {
        const cJSON *value = key->names_metrics ? json_get(plan->document, key->option.name) : NULL;
        g_autofree char *text = value ? json_print(value, JSON_COMPACT) : NULL;
        if (text && strstr(text, metric))
            return true;
    }
    return false;
}
