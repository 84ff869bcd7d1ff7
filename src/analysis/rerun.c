#include "analysis/rerun.h"

#include <string.h>

#include "base/json_print.h"
#include "base/words.h"
#include "plan/command_line.h"
#include "plan/variant.h"
#include "table/facts.h"
#include "table/usage_facts.h"

/* The factor whose two levels hold the differences, where there are several. */
#define SIDE_FACTOR "recorded_as"

/* Keys that choose variants or rounds, or name factors, and so belong to the old plans alone. */
#define KEYS_LEFT_BEHIND                                                                           \
    WORDS("description", "name", "vary", "exclude", "only", "narrowed", "revisions", "include",    \
          "env", "deps", "repetitions", "warmup", "budget", "max_rounds", "seed", "layouts",       \
          "claims", "checks", "side_by_side", "questions")
/* These are as the comparison was asked for now. */
#define KEYS_ASKED                                                                                 \
    WORDS("metric", "margin", "gate", "leftovers", "higher_is_better", "lower_is_better")

static void add_checks(cJSON *plan, const TableVariant *variant)
{
    JSON_EACH (check, json_get(variant->recording->header->plan, "checks"))
        if (cJSON_IsObject(check) && factors_match(variant->factors, json_get(check, "when")))
            json_remove(json_push(json_list_in(plan, "checks"), json_copy(check)), "when");
}

/* The part of its plan that no level can change. */
static cJSON *method_of(const TableVariant *variant)
{
    const cJSON *recorded = variant->recording->header->plan;
    cJSON *plan = cJSON_CreateObject();

    PLAN_KEYS_EACH (key) {
        const char *name = key->option.name;
        if (json_get(recorded, name) && !key->is_setting &&
            !(key->groups & (KEYS_SEARCH | KEYS_VERDICTS)) &&
            !g_strv_contains(KEYS_LEFT_BEHIND, name))
            json_set_copy(plan, name, json_get(recorded, name));
    }
    if (json_get(recorded, "unit"))
        json_set_copy(plan, "unit", json_get(recorded, "unit"));
    add_checks(plan, variant);
    return plan;
}

/* Those that it had from the caller become settings, unless the other side had the same. */
static void add_variables(cJSON *settings, const cJSON *variables, const cJSON *of_other)
{
    JSON_EACH (variable, cJSON_IsObject(variables) ? variables : NULL) {
        g_autofree char *key = g_strconcat("env.", variable->string, NULL);
        if (!json_get(settings, key) && !json_equal(variable, json_get(of_other, variable->string)))
            json_set_text(settings, key, cJSON_GetStringValue(variable));
    }
}

static cJSON *settings_of(const TableVariant *variant, const TableVariant *other)
{
    cJSON *settings = cJSON_CreateObject();

    JSON_EACH (choice, cJSON_IsObject(variant->choices) ? variant->choices : NULL) {
        const char *key = choice->string;
        /* Choices also repeat some keys of the plan itself. */
        bool of_plan = text_equal(key, "program") || text_after(key, "compiler_vars.") ||
                       (json_get(variant->choices, "program") &&
                        g_strv_contains(WORDS("speed", "size", "static", "repeat"), key) &&
                        !json_get(variant->factors, key));
        if (!of_plan)
            json_set_text(settings, key, cJSON_GetStringValue(choice));
    }
    add_variables(settings, variant->description->named_variables, NULL);
    add_variables(settings, variant->recording->header->variables,
                  other->recording->header->variables);
    return settings;
}

static bool any_has_changed(const cJSON *before, const cJSON *after)
{
    JSON_EACH (one, cJSON_IsObject(before) ? before : NULL)
        if (json_get(after, one->string) && !json_equal(one, json_get(after, one->string)))
            return true;
    return false;
}

static const cJSON *inputs_of(const VariantDescription *variant)
{
    return variant->usage ? variant->usage->files : NULL;
}

static const GitState *code_of(const TableVariant *variant)
{
    return variant->description->revision ? variant->description->revision
                                          : variant->recording->header->git;
}

static bool pin_revision(cJSON *settings, const GitState *code)
{
    json_set_text(settings, "rev", code ? code->commit : NULL);
    return code && code->commit && code->dirty != MAYBE_YES;
}

/* Whether the settings, to which it may add revisions, account for what the two sides ran. */
static bool settle_code(const TableVariant *a, cJSON *first, const TableVariant *b, cJSON *second)
{
    const VariantDescription *before = a->description, *after = b->description;
    const GitState *old_code = code_of(a), *new_code = code_of(b);
    bool moved = old_code && new_code && !text_equal(old_code->commit, new_code->commit);
    bool built = json_get(first, "build") && json_get(second, "build");
    bool alike = !any_has_changed(first, second) && json_length(first) == json_length(second);

    /* A name such as HEAD may mean another commit by now. */
    if (before->revision || after->revision || (moved && built))
        return pin_revision(first, old_code) && pin_revision(second, new_code);
    if (any_has_changed(a->recording->header->sources, b->recording->header->sources))
        return false;
    if (!alike)
        return (!any_has_changed(before->files, after->files) &&
                !any_has_changed(inputs_of(before), inputs_of(after))) ||
               (built && strstr(json_text_or(first, "build", ""), "CKX_VARIANT_DIR"));

    /* With the same settings, anything else that differed is what the comparison is about. */
    g_autoptr(cJSON) old_facts = variant_facts(a, true), new_facts = variant_facts(b, true);
    WORDS_EACH (key, WORDS("repeat", "uncommitted changes", UNSEEN_LABEL)) {
        json_remove(old_facts, key);
        json_remove(new_facts, key);
    }
    return !moved && !any_has_changed(old_facts, new_facts);
}

static void fix_setting(cJSON *plan, const char *key, const char *text)
{
    const PlanKey *known = plan_key_named(key);

    if (text_after(key, "env."))
        json_set_text(json_object_in(plan, "env"), text_after(key, "env."), text);
    else if (text_after(key, "deps."))
        json_set_text(json_object_in(plan, "deps"), text_after(key, "deps."), text);
    else if (known && known->is_setting)
        json_set_text(plan, key, text);
    else
        json_set(json_object_in(plan, "vary"), key, json_from_words(WORDS(text)));
}

static void add_level(cJSON *levels, const char *name, const cJSON *settings)
{
    cJSON *level = json_push_object(levels);

    json_set_text(level, "name", name);
    json_set_copy(level, "set", settings);
}

/* Takes what the two share out of their settings, and makes the rest the first factor. */
static void add_sides(cJSON *plan, cJSON *first, cJSON *second)
{
    g_autoptr(cJSON) shared = cJSON_CreateObject();

    JSON_EACH (setting, first)
        if (json_equal(setting, json_get(second, setting->string)))
            json_set_copy(shared, setting->string, setting);
    /* A command against itself. */
    if (json_length(shared) == json_length(first) && json_length(shared) == json_length(second))
        json_remove(shared, "cmd");
    JSON_EACH (setting, shared) {
        json_remove(first, setting->string);
        json_remove(second, setting->string);
    }

    const char *key = json_length(first) == 1 ? json_first(first)->string : NULL;
    if (key && json_length(second) == 1 && json_get(second, key)) {
        json_set(text_equal(key, "cmd") ? plan : json_object_in(plan, "vary"), key,
                 json_from_words(WORDS(json_text(first, key), json_text(second, key))));
    } else {
        cJSON *levels = json_list_in(json_object_in(plan, "vary"), SIDE_FACTOR);
        add_level(levels, "baseline", first);
        add_level(levels, "candidate", second);
    }
    JSON_EACH (setting, shared)
        fix_setting(plan, setting->string, setting->valuestring);
}

static bool can_run_again(const TableVariant *variant)
{
    const RecordingHeader *header = variant->recording->header;

    return variant_has_rounds(variant) && header->format && !header->shard &&
           (json_get(variant->choices, "cmd") || json_get(header->plan, "program"));
}

static bool ran_in_one_place(const TableVariant *a, const TableVariant *b)
{
    return text_equal(recording_machine(a->recording)->id, recording_machine(b->recording)->id) &&
           (!json_get(a->choices, "cmd") ||
            text_equal(a->recording->header->directory, b->recording->header->directory));
}

char *rerun_command(const TableVariant *a, const TableVariant *b, const Question *question)
{
    if (!can_run_again(a) || !can_run_again(b) || !ran_in_one_place(a, b))
        return NULL;

    g_autoptr(cJSON) plan = method_of(a), other = method_of(b);
    g_autoptr(cJSON) first = settings_of(a, b), second = settings_of(b, a);
    /* Each was calibrated by itself. */
    if (!json_equal(json_get(plan, "repeat"), json_get(other, "repeat"))) {
        json_remove(plan, "repeat");
        json_remove(other, "repeat");
    }
    if (!json_equal(plan, other) || !settle_code(a, first, b, second))
        return NULL;
    add_sides(plan, first, second);
    WORDS_EACH (key, KEYS_ASKED)
        if (json_get(question->options, key))
            json_set_copy(plan, key, json_get(question->options, key));
    return plan_command_line(plan);
}
