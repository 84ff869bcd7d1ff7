#include "report/page/compose.h"

#include <string.h>

#include "base/text.h"
#include "report/page/context.h"
#include "report/page/curves.h"
#include "report/page/draft.h"
#include "report/page/finding.h"
#include "report/page/means.h"
#include "report/page/names.h"
#include "report/page/parts.h"
#include "report/page/ratios.h"
#include "report/page/replay.h"
#include "report/page/search.h"
#include "report/page/trends.h"
#include "report/phrases.h"

#define METRICS_IN_SIGHT 2

/* The levels of a factor among the variants to draw, or else their names. */
static cJSON *featured_levels(const Draft *draft, const char *factor)
{
    cJSON *levels = cJSON_CreateArray();

    for (guint i = 0; i < draft->variants->len; i++) {
        const cJSON *variant = draft->variants->pdata[i];
        if (json_yes(variant, "featured"))
            json_push_unique(levels, factor ? json_text_or(json_get(variant, "factors"), factor, "")
                                            : json_text(variant, "name"));
    }
    return levels;
}

static void group_by(Draft *draft, const char *lead)
{
    g_autoptr(GHashTable) by_levels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_ptr_array_set_size(draft->groups, 0);
    for (guint i = 0; i < draft->variants->len; i++) {
        const cJSON *variant = draft->variants->pdata[i];
        if (!json_yes(variant, "featured"))
            continue;

        g_autoptr(cJSON) others = cJSON_CreateArray();
        JSON_EACH (factor, lead ? draft->naming : NULL) {
            if (!text_equal(factor->valuestring, lead))
                json_push_text(others,
                               json_text_or(json_get(variant, "factors"), factor->valuestring, ""));
        }

        char *levels = json_print(others, JSON_COMPACT);
        GPtrArray *group = g_hash_table_lookup(by_levels, levels);
        if (!group)
            g_ptr_array_add(draft->groups, group = g_ptr_array_new());
        g_hash_table_insert(by_levels, levels, group);
        g_ptr_array_add(group, (void *)variant);
    }
    draft->lead = lead;
    cJSON_Delete(draft->colours);
    draft->colours = featured_levels(draft, lead);
}

static bool groups_are_useful(const Draft *draft)
{
    return 3 * draft->groups->len <= 2 * draft->variants->len;
}

/* Crossed factors make groups, if possible with the compared one inside them; else one list. */
static void arrange_variants(Draft *draft)
{
    JSON_EACH (variant, json_get(draft->findings, "variants"))
        g_ptr_array_add(draft->variants, variant);

    bool many = draft->variants->len > MOST_DRAWN, sorted = json_get(draft->findings, "sort");
    int factors = many || sorted ? 0 : json_length(draft->naming);
    if (many && !sorted)
        g_ptr_array_sort(draft->variants, variants_best_first);
    if (factors > 1)
        group_by(draft, json_first(draft->naming)->valuestring);
    if (factors > 1 && (!groups_are_useful(draft) || json_length(draft->colours) > CHART_COLOURS))
        group_by(draft, cJSON_GetArrayItem(draft->naming, factors - 1)->valuestring);
    if (factors < 2 || !groups_are_useful(draft))
        group_by(draft, NULL);
    if (json_length(draft->colours) > CHART_COLOURS)
        g_clear_pointer(&draft->colours, cJSON_Delete);
}

static const char *title_of(Draft *draft)
{
    g_autoptr(GHashTable) entries = g_hash_table_new(g_str_hash, g_str_equal);
    const char *cid = json_text_or(draft->findings, "experiment", ""), *name = strrchr(cid, ':');

    JSON_EACH (recording, json_get(draft->findings, "recordings"))
        g_hash_table_add(entries, (void *)json_text_or(recording, "experiment", ""));
    name = name_of(draft, name ? name + 1 : cid);

    int more = (int)g_hash_table_size(entries) - 1;
    size_t prefix = more > 0 ? shared_prefix(draft, "experiment") : 0;
    if (prefix)
        return words(draft, "%s* (%d experiments)",
                     name_of(draft, words(draft, "%.*s", (int)prefix,
                                          json_text(json_get(draft->variants->pdata[0], "factors"),
                                                    "experiment"))),
                     more + 1);
    return more > 0 ? words(draft, "%s and %d more experiment%s", name, more, text_plural(more))
                    : name;
}

static void add_metric(Draft *draft, const char *metric)
{
    add_ratios(draft, metric);
    if (metric == draft->metric)
        add_scaling_chart(draft);
    add_means(draft, metric);
}

static void add_metrics(Draft *draft)
{
    const cJSON *metrics = json_get(draft->findings, "compared_metrics");
    int count = 0;

    JSON_EACH (item, metrics) {
        const char *metric = item->valuestring;
        bool folded = count && json_length(metrics) > METRICS_IN_SIGHT;
        if (!json_at(draft->findings, "metric_info", metric, NULL) || count++ >= MOST_METRICS_DRAWN)
            continue;
        document_add(draft->document, folded ? BLOCK_FOLD : BLOCK_HEADING,
                     keep(draft, phrase_metric(draft->findings, metric, name_of(draft, metric))));
        add_metric(draft, metric);
        if (folded)
            document_add(draft->document, BLOCK_FOLD_END, NULL);
    }
}

Document *compose_report(const cJSON *findings)
{
    g_autoptr(GHashTable) by_name = variants_by_name(findings),
                          shortened = g_hash_table_new(g_str_hash, g_str_equal),
                          prefixes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) variants = g_ptr_array_new(), long_levels = g_ptr_array_new(),
                         groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Draft draft = {.document = document_new(),
                   .findings = findings,
                   .headline = json_get(findings, "headline"),
                   .metric = findings_metric(findings),
                   .naming = json_get(findings, "naming_factors"),
                   .by_name = by_name,
                   .variants = variants,
                   .groups = groups,
                   .shortened = shortened,
                   .long_levels = long_levels,
                   .prefixes = prefixes};

    arrange_variants(&draft);
    number_long_names(&draft);
    draft.document->title = title_of(&draft);
    add_finding(&draft);
    add_search_finding(&draft);
    add_replay_outcomes(&draft);
    add_metrics(&draft);
    add_trend_tables(&draft);
    add_other_metrics(&draft);
    add_search_sections(&draft);
    add_curve_panels(&draft);
    add_side_by_side(&draft);
    add_breakdown_charts(&draft);
    add_timeline_charts(&draft);
    add_troubles(&draft);
    add_context(&draft);
    add_replay_commands(&draft);
    add_long_names(&draft);
    cJSON_Delete(draft.colours);
    return draft.document;
}
