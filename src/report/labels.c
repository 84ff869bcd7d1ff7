#include "report/labels.h"

#include <string.h>

#include "base/notice.h"
#include "base/text.h"

static const StructType level_label_type =
    STRUCT_TYPE(LevelLabel, {FIELD(LevelLabel, factor)}, {FIELD(LevelLabel, level)},
                {FIELD(LevelLabel, name)}, {FIELD(LevelLabel, place)});

const StructType labels_type =
    STRUCT_TYPE(Labels, {FIELD(Labels, title)}, {FIELD(Labels, x_label)}, {FIELD(Labels, y_label)},
                {FIELD(Labels, against)}, {FIELD_LIST(Labels, levels, level_label_type)},
                {FIELD(Labels, names)}, {FIELD(Labels, axes)});

static LevelLabel *find_level(const Labels *labels, const char *factor, const char *level)
{
    LIST_EACH (LevelLabel, label, labels ? labels->levels : NULL)
        if (text_equal(label->level, level) && text_equal(label->factor, factor))
            return label;
    return NULL;
}

const char *labels_title(const Labels *labels)
{
    return labels && !text_is_empty(labels->title) ? labels->title : NULL;
}

const char *labels_level(const Labels *labels, const char *factor, const char *level)
{
    const LevelLabel *label = find_level(labels, factor, level);
    return label ? label->name : NULL;
}

const char *labels_name(const Labels *labels, const char *factor_or_metric)
{
    return labels && factor_or_metric ? json_text(labels->names, factor_or_metric) : NULL;
}

const char *factor_label(const char *factor)
{
    const char *variable = text_after(factor, "env."), *dependency = text_after(factor, "deps.");
    return variable ? variable : dependency ? dependency : factor;
}

static const char *find_factor(const Findings *findings, const char *name)
{
    LIST_EACH (const char, factor, findings->factors)
        if (text_equal(factor, name) || text_equal(factor_label(factor), name))
            return factor;
    return NULL;
}

static bool has_level(const Findings *findings, const char *factor, const char *level)
{
    LIST_EACH (const VariantSummary, variant, level ? findings->variants : NULL)
        if (text_equal(json_text(variant->factors, factor), level))
            return true;
    return false;
}

/* The labels of the levels that LEVEL or FACTOR=LEVEL stands for, which are added if need be. */
static GPtrArray *levels_meant(Labels *labels, const Findings *findings, const char *key)
{
    g_autofree char *head = g_strndup(key, strcspn(key, "="));
    const char *named = key[strlen(head)] ? find_factor(findings, head) : NULL;
    GPtrArray *meant = g_ptr_array_new();

    LIST_EACH (const char, factor, findings->factors) {
        const char *rest = factor == named ? key + strlen(head) + 1 : NULL;
        const char *level = has_level(findings, factor, rest) ? rest : key;
        if (!has_level(findings, factor, level))
            continue;

        LevelLabel *label = find_level(labels, factor, level);
        if (!label) {
            label = list_add(&labels->levels, g_new(LevelLabel, 1));
            *label = (LevelLabel){.factor = g_strdup(factor), .level = g_strdup(level)};
        }
        g_ptr_array_add(meant, label);
    }
    return meant;
}

/* Returns whether anything has that name. */
static bool give_name(Labels *labels, const Findings *findings, const char *key, const char *name)
{
    g_autoptr(GPtrArray) meant = levels_meant(labels, findings, key);
    const char *factor = find_factor(findings, key);
    bool is_metric = list_find(findings->metric_info, key);

    LIST_EACH (LevelLabel, label, meant) {
        g_free(label->name);
        label->name = g_strdup(name);
    }
    if (factor || is_metric)
        json_set_text(json_object_at(&labels->names), factor ? factor_label(factor) : key, name);
    return meant->len || factor || is_metric;
}

static char *suggest_level(const Findings *findings, const char *word)
{
    g_autoptr(GPtrArray) levels = g_ptr_array_new();

    LIST_EACH (const VariantSummary, variant, findings->variants)
        JSON_EACH (level, variant->factors)
            if (cJSON_IsString(level))
                g_ptr_array_add(levels, level->valuestring);
    g_ptr_array_add(levels, NULL);
    return text_suggestion(word, "", AS_WORDS(levels->pdata));
}

/* Either side may have an = of its own, so OLD is the longest start that names something. */
static bool rename_by_flag(Labels *labels, const Findings *findings, const char *flag, GError **err)
{
    g_autofree char *old = g_strdup(flag);

    if (!strchr(flag, '=') || g_str_has_suffix(flag, "="))
        return fail_usage(err, "--rename takes OLD=NEW, not \"%s\"", flag);
    for (char *sign; (sign = strrchr(old, '='));) {
        *sign = '\0';
        if (give_name(labels, findings, old, flag + strlen(old) + 1))
            return true;
    }

    g_autofree char *asked = g_strndup(flag, (size_t)(strrchr(flag, '=') - flag)),
                    *suggestion = suggest_level(findings, asked);
    return fail_usage(err, "--rename: there is no level, factor or metric \"%s\"%s", asked,
                      suggestion);
}

static bool check_told_apart(const Labels *labels, const Findings *findings, GError **err)
{
    LIST_EACH (const LevelLabel, label, labels->levels) {
        const char *other = has_level(findings, label->factor, label->name) &&
                                    !labels_level(labels, label->factor, label->name)
                                ? label->name
                                : NULL;
        LIST_EACH (const LevelLabel, rival, label->name ? labels->levels : NULL)
            if (rival != label && text_equal(rival->factor, label->factor) &&
                text_equal(rival->name, label->name))
                other = rival->level;
        if (other)
            return fail_usage(err, "the levels \"%s\" and \"%s\" of %s would both be called \"%s\"",
                              label->level, other, label->factor, label->name);
    }
    return true;
}

/* --where and --group take away much that a plan may name. */
static void pass_over(const Findings *findings, const char *key, const char *name)
{
    if (!findings->selection)
        warn("the plan's report: %s: these runs have no \"%s\"", key, name);
}

static bool give_place(Labels *labels, const Findings *findings, const char *key, int place)
{
    g_autoptr(GPtrArray) meant = levels_meant(labels, findings, key);

    LIST_EACH (LevelLabel, label, meant)
        label->place = label->place ? label->place : place;
    return meant->len;
}

static bool resolve_order(Labels *labels, const Findings *findings, const cJSON *planned,
                          GStrv lists, GError **err)
{
    g_auto(GStrv) in_plan = json_words(*lists || findings->sort ? NULL : planned);
    int place = 0;

    if (*lists && findings->sort)
        return fail_usage(err, "--order and --sort both give an order; give one or the other");
    for (char **level = in_plan; *level; level++)
        if (!give_place(labels, findings, *level, ++place))
            pass_over(findings, "order", *level);
    for (; *lists; lists++) {
        g_auto(GStrv) levels = text_split_list(*lists);
        for (char **level = levels; *level; level++) {
            if (give_place(labels, findings, *level, ++place))
                continue;

            g_autofree char *suggestion = suggest_level(findings, *level);
            return fail_usage(err, "--order: there is no level \"%s\"%s", *level, suggestion);
        }
    }
    return true;
}

static bool resolve_against(Labels *labels, const Findings *findings, const char *name,
                            GError **err)
{
    const char *factor = find_factor(findings, name);
    g_autofree char *known = texts_briefly(findings->factors);

    if (!factor)
        return fail_usage(err, "there is no factor \"%s\"%s%s", name, *known ? "; there are " : "",
                          known);
    LIST_EACH (const VariantSummary, variant, findings->variants) {
        const char *level = json_text(variant->factors, factor);
        if (!text_is_empty(level) && !text_to_number(level, &(double){0}))
            return fail_usage(err, "the level \"%s\" of %s is not a number", level, name);
    }
    labels->against = g_strdup(factor);
    return true;
}

static bool choose_against(Labels *labels, const Findings *findings, const char *planned,
                           const char *asked, GError **err)
{
    g_autoptr(GError) problem = NULL;
    const char *name = asked ? asked : planned;

    if (text_is_empty(name) || resolve_against(labels, findings, name, &problem))
        return true;
    if (asked)
        return fail_usage(err, "--against: %s", problem->message);
    if (!findings->selection)
        warn("the plan's report: against: %s", problem->message);
    return true;
}

Labels *labels_resolve(const Findings *findings, const cJSON *planned, const LabelArgs *args,
                       GError **err)
{
    g_autoptr(Labels) labels = labels_new();

    labels->title = g_strdup(args->title ? args->title : json_text(planned, "title"));
    labels->x_label = g_strdup(args->x_label);
    labels->y_label = g_strdup(args->y_label);
    labels->axes = json_copy(json_get(planned, "axes"));
    JSON_EACH (name, json_get(planned, "rename"))
        if (name->string && !text_is_empty(cJSON_GetStringValue(name)) &&
            !give_name(labels, findings, name->string, name->valuestring))
            pass_over(findings, "rename", name->string);
    for (char **flag = args->rename; *flag; flag++)
        if (!rename_by_flag(labels, findings, *flag, err))
            return NULL;

    bool good = check_told_apart(labels, findings, err) &&
                resolve_order(labels, findings, json_get(planned, "order"), args->order, err) &&
                choose_against(labels, findings, json_text(planned, "against"), args->against, err);
    return good ? g_steal_pointer(&labels) : NULL;
}
