#include "analysis/groups.h"

#include "analysis/suite.h"
#include "analysis/values.h"
#include "base/json_print.h"
#include "base/text.h"

/* The level as the table spells it, which may be another Unicode form; NULL if there is none. */
static const char *find_level(const Table *table, const char *factor, const char *wanted)
{
    g_autofree char *composed = text_compose(wanted);
    const char *found = NULL;

    LIST_EACH (const TableVariant, variant, table->variants) {
        const char *level = json_text(variant->factors, factor);
        g_autofree char *same = level && !g_str_is_ascii(level) ? text_compose(level) : NULL;
        if (text_equal(level, wanted))
            return level;
        found = text_equal(same, composed) ? level : found;
    }
    return found;
}

const char *baseline_level(const Table *table, const char *factor, const char *baseline)
{
    const char *rest = text_after(baseline, factor);
    const char *level = baseline ? find_level(table, factor, baseline) : NULL;

    return !level && rest && *rest == '=' ? find_level(table, factor, rest + 1) : level;
}

static void group_free(void *data)
{
    Group *group = data;

    cJSON_Delete(group->within);
    g_ptr_array_unref(group->members);
    g_free(group);
}

/* The first, unless it is an import that measured other things altogether. */
static const TableVariant *default_baseline(const Table *table, const char *metric)
{
    LIST_EACH (const TableVariant, variant, table->variants) {
        if (!recording_is_imported(variant->recording) || columns_find(&variant->metrics, metric) ||
            variant_status(variant, NULL) != ROW_OK)
            return variant;
    }
    return table_variant(table, 0);
}

/* The levels of all other factors, as a key. */
static void spell_other_levels(GString *key, const cJSON *levels, const char *factor)
{
    g_string_truncate(key, 0);
    JSON_EACH (level, levels) {
        if (text_equal(level->string, factor))
            continue;
        json_print_text(key, level->string);
        json_print_to(key, level, JSON_COMPACT);
    }
}

GPtrArray *table_groups(const Table *table, const char *factor, const char *baseline,
                        const char *metric)
{
    g_autoptr(GHashTable) by_levels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    const char *level = baseline_level(table, factor, baseline);

    level = level ? level : json_text(default_baseline(table, metric)->factors, factor);
    for (guint i = 0; i < table->variants->len; i++) {
        const cJSON *levels = table_variant(table, i)->factors;
        spell_other_levels(key, levels, factor);

        Group *group = g_hash_table_lookup(by_levels, key->str);
        if (!group) {
            group = list_add(&groups, g_new(Group, 1));
            *group = (Group){.within = json_copy(levels), .members = g_ptr_array_new()};
            json_remove(group->within, factor);
            g_hash_table_insert(by_levels, g_strdup(key->str), group);
        }

        bool is_baseline = text_equal(json_text(levels, factor), level);
        g_ptr_array_insert(group->members, is_baseline ? 0 : -1, GUINT_TO_POINTER(i));
        group->has_baseline = group->has_baseline || is_baseline;
    }
    return groups;
}

/* How many variants have a counterpart along the factor; the fraction favours few levels. */
static double merit_as_factor(const Table *table, const char *metric, const char *factor)
{
    g_autoptr(GPtrArray) groups = table_groups(table, factor, NULL, metric);
    guint compared = 0, largest = 1;

    LIST_EACH (const Group, group, groups) {
        if (group->has_baseline && group->members->len > 1) {
            compared += group->members->len;
            largest = MAX(largest, group->members->len);
        }
    }
    return compared ? compared + 1.0 / largest : 0;
}

/* Of all the factors, if `names` is NULL. */
static const char *best_among(const Table *table, const char *metric, const GPtrArray *factors,
                              const GPtrArray *names)
{
    const char *chosen = NULL;
    double best = 0;

    LIST_EACH (const char, factor, factors) {
        double merit =
            !names || list_has_text(names, factor) ? merit_as_factor(table, metric, factor) : 0;
        if (merit > 0 && merit >= best) {
            best = merit;
            chosen = factor;
        }
    }
    return chosen;
}

const char *default_factor(const Table *table, const char *metric, const GPtrArray *factors)
{
    const GPtrArray *of_files = table_recording(table, 0)->header->file_factors;

    /* Whoever names several entries or files means to compare those. */
    if (list_has_text(factors, "experiment") && merit_as_factor(table, metric, "experiment") > 0)
        return "experiment";

    const char *chosen = of_files ? best_among(table, metric, factors, of_files) : NULL;
    /* Suites with no case in common must not have their cases set against each other instead. */
    chosen = chosen ? chosen : suite_side_factor(table);
    return chosen ? chosen : best_among(table, metric, factors, NULL);
}
