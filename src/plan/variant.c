#include "plan/variant.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"
#include "plan/levels.h"
#include "plan/size.h"

/* Exclusions may bring a plan under the limit, but not from just any size. */
#define MAX_COMBINATIONS (100 * PLAN_MAX_VARIANTS)

static const StructType settings_type =
    STRUCT_TYPE(Variant, {FIELD_BORROWED(Variant, cmd)}, {FIELD_BORROWED(Variant, cmd_key)},
                {FIELD_BORROWED(Variant, args)}, {FIELD_BORROWED(Variant, flags)},
                {FIELD_BORROWED(Variant, lflags)}, {FIELD_BORROWED(Variant, device)},
                {FIELD_BORROWED(Variant, dataset_uoa)}, {FIELD_BORROWED(Variant, dataset_file)},
                {FIELD_BORROWED(Variant, build)}, {FIELD_BORROWED(Variant, prepare)},
                {FIELD_BORROWED(Variant, rev)}, {FIELD_BORROWED(Variant, conda)},
                {FIELD_BORROWED(Variant, serve)}, {FIELD_BORROWED(Variant, ready)},
                {FIELD_BORROWED(Variant, cold)}, {FIELD_BORROWED(Variant, input), .key = "stdin"});

static void variant_free(void *data)
{
    Variant *variant = data;

    g_free(variant->name);
    cJSON_Delete(variant->factors);
    cJSON_Delete(variant->settings);
    g_free(variant);
}

void variant_set(Variant *variant, const char *key, const char *text)
{
    json_set_text(variant->settings, key, text);
    struct_read_into(&settings_type, variant->settings, variant);
}

char *variant_name(const cJSON *factors, const char *plain)
{
    GString *name = g_string_new(json_first(factors) ? NULL : plain);

    JSON_EACH (factor, factors) {
        bool speaks_for_itself = g_strv_contains(WORDS("cmd", "experiment"), factor->string);
        g_string_append_printf(name, "%s%s%s%s", name->len ? ", " : "",
                               speaks_for_itself ? "" : factor->string,
                               speaks_for_itself ? "" : "=", factor->valuestring);
    }
    return g_string_free(name, false);
}

bool factors_match(const cJSON *factors, const cJSON *condition)
{
    JSON_EACH (term, cJSON_IsObject(condition) ? condition : NULL) {
        g_auto(GStrv) levels = levels_named(term);
        if (!g_strv_contains(AS_WORDS(levels), json_text_or(factors, term->string, "")))
            return false;
    }
    return true;
}

static bool matches_any(const cJSON *factors, const cJSON *conditions)
{
    JSON_EACH (condition, conditions) {
        if (factors_match(factors, condition))
            return true;
    }
    return false;
}

static bool is_excluded(const Plan *plan, const cJSON *factors)
{
    return matches_any(factors, plan->exclude) || (plan->only && !matches_any(factors, plan->only));
}

/* Fixed flags and varied flags add up; anything else that is set twice takes the later value. */
static void apply(cJSON *settings, const cJSON *set)
{
    JSON_EACH (setting, set) {
        const char *present = json_text(settings, setting->string);
        if (text_equal(setting->string, "flags") && !text_is_empty(present) &&
            !text_equal(present, setting->valuestring))
            json_set_format(settings, setting->string, "%s %s", present, setting->valuestring);
        else
            json_set_copy(settings, setting->string, setting);
    }
}

static bool cross(const Plan *plan, guint index, const cJSON *factors, const cJSON *settings,
                  GPtrArray *variants)
{
    if (index == list_length(plan->vary)) {
        if (is_excluded(plan, factors))
            return true;

        Variant *variant = g_new(Variant, 1);
        *variant = (Variant){.factors = json_copy(factors), .settings = json_copy(settings)};
        struct_read_into(&settings_type, variant->settings, variant);
        variant->name = variant_name(factors, plan->program  ? plan->program
                                              : variant->cmd ? variant->cmd
                                                             : "");
        g_ptr_array_add(variants, variant);
        return variants->len <= PLAN_MAX_VARIANTS;
    }

    const Factor *factor = plan->vary->pdata[index];
    LIST_EACH (const Level, level, factor->levels) {
        g_autoptr(cJSON) more_factors = json_copy(factors), more_settings = json_copy(settings);
        json_set_text(more_factors, factor->name, level->name);
        apply(more_settings, level->set);
        if (!cross(plan, index + 1, more_factors, more_settings, variants))
            return false;
    }
    return true;
}

GPtrArray *plan_variants(const Plan *plan, GError **err)
{
    g_autoptr(GPtrArray) variants = g_ptr_array_new_with_free_func(variant_free);
    g_autoptr(cJSON) none = cJSON_CreateObject();
    double combinations = 1;

    LIST_EACH (const Factor, factor, plan->vary)
        combinations *= list_length(factor->levels);
    if (combinations <= MAX_COMBINATIONS &&
        !plan_check_expansion(plan, MIN(combinations, PLAN_MAX_VARIANTS), err))
        return NULL;
    if (combinations > MAX_COMBINATIONS || !cross(plan, 0, none, plan->settings, variants)) {
        error_set(err, CKX_USAGE, "the factors cross to %.0f variants; a plan may have at most %d",
                  combinations, PLAN_MAX_VARIANTS);
        return NULL;
    }
    if (!variants->len) {
        error_set(err, CKX_USAGE, "the exclusions leave no variant");
        return NULL;
    }
    return g_steal_pointer(&variants);
}

static void append_value(GString *out, const char *value, bool is_command, bool split)
{
    g_auto(GStrv) words = NULL;

    if (!is_command) {
        g_string_append(out, value);
    } else if (split && shell_context(out->str) == SHELL_UNQUOTED &&
               (!value[strspn(value, " \t")] || g_shell_parse_argv(value, NULL, &words, NULL))) {
        for (char **word = words; word && *word; word++) {
            shell_append_text(g_string_append(out, word == words ? "" : " "), *word);
            g_string_append(out, **word ? "" : "''");
        }
    } else {
        shell_append_text(out, value);
    }
}

char *variant_fill(const Variant *variant, const char *text, bool is_command, int seed, cJSON *used)
{
    g_autofree char *seed_text = g_strdup_printf("%d", seed);
    GString *out = g_string_new(NULL);

    for (const char *p = text; *p; p++) {
        size_t length = *p == '{' && (p == text || p[-1] != '$') ? strcspn(p + 1, "{}") : 0;
        bool star = length && p[length] == '*';
        g_autofree char *name =
            length && p[1 + length] == '}' ? g_strndup(p + 1, length - star) : NULL;
        const char *value =
            !name ? NULL
            : text_equal(name, "seed")
                ? seed_text
                : json_text_or(variant->settings, name, json_text(variant->factors, name));
        if (!value) {
            g_string_append_c(out, *p);
            continue;
        }
        append_value(out, value, is_command, star || text_equal(name, "flags"));
        if (used)
            json_push_unique(used, name);
        p += length + 1;
    }
    return g_string_free(out, false);
}
