#include "plan/levels.h"

#include "base/schema.h"
#include "base/text.h"
#include "plan/size.h"

static const StructType level_type = STRUCT_TYPE(Level, {FIELD(Level, name)}, {FIELD(Level, set)});
const StructType factor_type =
    STRUCT_TYPE(Factor, {FIELD(Factor, name)}, {FIELD_LIST(Factor, levels, level_type)});

/* FIRST..LAST, or FIRST..LAST..STEP, where a step of x2 multiplies. Other text is one level. */
static bool expand_range(const char *text, GPtrArray *levels, GError **err)
{
    g_auto(GStrv) parts = g_strsplit(text, "..", 4);
    guint count = g_strv_length(parts);
    bool geometric = count == 3 && parts[2][0] == 'x';
    gint64 first, last, step = 1;

    if (count < 2 || count > 3 ||
        !g_ascii_string_to_signed(parts[0], 10, G_MININT, G_MAXINT, &first, NULL) ||
        !g_ascii_string_to_signed(parts[1], 10, G_MININT, G_MAXINT, &last, NULL)) {
        double end;
        if (count == 2 && text_to_number(parts[0], &end) && text_to_number(parts[1], &end))
            return fail(
                err,
                "%s: the ends of a range must be whole numbers within 32 bits; list other values",
                text);
        g_ptr_array_add(levels, g_strdup(text));
        return true;
    }
    if (count == 3 &&
        !g_ascii_string_to_signed(parts[2] + geometric, 10, 1 + geometric, G_MAXINT, &step, NULL))
        return fail(
            err, "%s: the step must be a whole number such as 2, or a multiplier such as x2", text);
    if (first > last || (geometric && first < 1))
        return fail(err, "%s: a range must go upwards%s", text, geometric ? " from 1 or more" : "");
    for (gint64 value = first; value <= last; value = geometric ? value * step : value + step) {
        if (levels->len >= PLAN_MAX_VARIANTS)
            return fail(err, "%s: a plan may have at most %d variants", text, PLAN_MAX_VARIANTS);
        g_ptr_array_add(levels, g_strdup_printf("%" G_GINT64_FORMAT, value));
    }
    return true;
}

GStrv levels_split(const char *text, GError **err)
{
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) piece = g_string_new(NULL);

    for (const char *p = text;; p++) {
        if (*p && *p != ',') {
            p += *p == '\\' && p[1] == ',';
            g_string_append_c(piece, *p);
            continue;
        }
        if (!expand_range(g_strstrip(piece->str), levels, err))
            return NULL;
        if (levels->len > PLAN_MAX_LEVELS) {
            error_set(err, CKX_FAILED, "a plan may have at most %d levels", PLAN_MAX_LEVELS);
            return NULL;
        }
        g_string_truncate(piece, 0);
        if (!*p)
            break;
    }
    g_ptr_array_add(levels, NULL);
    return (GStrv)g_ptr_array_free(g_steal_pointer(&levels), false);
}

GStrv levels_named(const cJSON *node)
{
    g_autofree char *one = json_scalar_text(node);
    return one ? g_strdupv((char **)WORDS(one)) : json_words(node);
}

/* A misspelt level would never match. */
bool plan_check_condition(const Plan *plan, const cJSON *condition, const char *place, GError **err)
{
    if (condition && !shape_check(condition, IS_OBJECT, place, err))
        return false;
    JSON_EACH (term, condition) {
        const Factor *factor = list_find(plan->vary, term->string);
        if (!factor)
            return fail(err, "%s: there is no factor \"%s\"", place, term->string);
        if (g_strv_contains(AS_WORDS(plan->narrowed), term->string))
            continue;

        g_auto(GStrv) names = levels_named(term);
        for (char **name = names; *name; name++) {
            if (!list_find(factor->levels, *name))
                return fail(err, "%s: \"%s\" has no level \"%s\"", place, term->string, *name);
        }
    }
    return true;
}

bool plan_varies(const Plan *plan, const char *key)
{
    LIST_EACH (const Factor, factor, plan->vary)
        LIST_EACH (const Level, level, factor->levels)
            if (json_get(level->set, key))
                return true;
    return false;
}
