#include "report/sections/metrics.h"

#include "analysis/evidence.h"
#include "base/text.h"
#include "report/names.h"
#include "report/sections/comparisons.h"
#include "report/sections/means.h"
#include "report/sections/parts.h"
#include "report/sections/search.h"
#include "report/sections/suite.h"
#include "report/sections/trends.h"

#define OTHER_METRICS_SHOWN 12
#define METRICS_IN_SIGHT 2
/* What a ratio, its interval and a verdict take up. */
#define VERDICT_WIDTH 38

static bool same_figures(const MetricSummary *a, const MetricSummary *b)
{
    return a->n == b->n && a->mean.value == b->mean.value && a->min == b->min && a->max == b->max;
}

/* A lone variant leaves room for more than the compared metrics. */
static void gather_usual_metrics(Composer *c, GPtrArray *names, const VariantSummary *variant)
{
    JSON_EACH (label, variant->labels)
        gather(c, names, label->string);
    if (!same_figures(figures_of(variant, "wall_time"), figures_of(variant, "execution_time")))
        gather(c, names, "wall_time");
    if (!variant->labels) {
        gather(c, names, "user_time");
        gather(c, names, "system_time");
    }
    gather(c, names, "peak_rss");
    LIST_EACH (const MetricSummary, metric, variant->metrics)
        if (text_after(metric->name, "server."))
            gather(c, names, metric->name);
}

static GPtrArray *metrics_to_show(Composer *c)
{
    const GPtrArray *known = c->findings->metric_info;
    GPtrArray *names = g_ptr_array_new();
    bool alone = !c->detail.full && c->variants->len == 1;
    bool few_imported = alone && is_imported(c) && list_length(known) <= OTHER_METRICS_SHOWN;

    LIST_EACH (const char, metric, c->findings->compared_metrics)
        if (!c->detail.full || (list_find(known, metric) && names->len < MOST_METRICS_DRAWN))
            gather(c, names, metric);
    if (alone)
        gather_usual_metrics(c, names, c->variants->pdata[0]);
    LIST_EACH (const MetricInfo, info, c->detail.all || few_imported ? known : NULL)
        gather(c, names, info->name);
    return names;
}

/* "loss at the end of each run (lower is better)" */
static const char *heading_of(Composer *c, const char *metric)
{
    static const char *const directions[] = {[DIRECTION_UNKNOWN] =
                                                 "which way is better is not known",
                                             [DIRECTION_LOWER] = "lower is better",
                                             [DIRECTION_HIGHER] = "higher is better"};
    const MetricInfo *info = list_find(c->findings->metric_info, metric);
    const GPtrArray *variants = c->findings->variants;
    const StepAxis *steps =
        list_length(variants) ? ((VariantSummary *)variants->pdata[0])->steps : NULL;
    const char *reading = !info                          ? ""
                          : info->reading == READ_AT_END ? " at the end of each run"
                          : info->reading != READ_AS_IS
                              ? words(c, " per %s", steps ? name_of(c, steps->name) : "row")
                              : "";

    const char *meaning = c->detail.full ? metric_meaning(c, metric) : NULL;

    return words(c, "%s%s%s%s (%s)", name_of(c, metric), reading, meaning ? ": " : "",
                 meaning ? meaning : "", directions[findings_direction(c->findings, metric)]);
}

static void add_metric_in_report(Composer *c, const char *metric, bool folded)
{
    add_text(c, folded ? BLOCK_FOLD : BLOCK_HEADING, "%s", heading_of(c, metric));
    compose_comparisons(c, metric);
    if (text_equal(metric, c->metric))
        add_power_law_chart(c);
    compose_means(c, metric);
    if (folded)
        end_fold(c);
}

static void add_metric_in_terminal(Composer *c, const char *metric)
{
    bool ranked = c->best_first && text_equal(metric, c->metric);

    add_text(c, BLOCK_HEADING, "%s%s", heading_of(c, metric),
             ranked ? words(c, ", %s first", first_in_rank(c)) : "");
    compose_means(c, metric);
    if (!search_outcome_covers(c, metric))
        compose_comparisons(c, metric);
}

void compose_metrics(Composer *c)
{
    g_autoptr(GPtrArray) metrics = metrics_to_show(c);

    if (c->findings->case_factors) {
        if (!c->detail.full)
            compose_suite_changes(c);
        compose_suite_cases(c);
    } else if (c->detail.full) {
        for (guint i = 0; i < metrics->len; i++)
            add_metric_in_report(c, metrics->pdata[i], i && metrics->len > METRICS_IN_SIGHT);
    } else if (c->findings->search && !search_was_confirmed(c)) {
        return;
    } else if (c->variants->len == 1) {
        add_means_of_one(c, metrics);
        add_slowest_parts(c, c->variants->pdata[0]);
    } else {
        int width = means_width(c, metrics);
        add_legend(c, 2 + MAX(VERDICT_WIDTH, width));
        LIST_EACH (const char, metric, metrics)
            add_metric_in_terminal(c, metric);
    }
}

void compose_other_metric_names(Composer *c)
{
    g_autoptr(GPtrArray) names = metrics_to_show(c);
    guint shown = names->len;

    LIST_EACH (const MetricInfo, info, is_imported(c) ? c->findings->metric_info : NULL)
        if (names->len <= shown + OTHER_METRICS_SHOWN)
            gather(c, names, info->name);
    g_ptr_array_remove_range(names, 0, shown);

    bool more = names->len > OTHER_METRICS_SHOWN;
    if (more)
        names->pdata[OTHER_METRICS_SHOWN] = "more (--all)";
    if (!names->len)
        return;
    add_gap(c);
    add_text(c, BLOCK_PARAGRAPH, "Also measured (--metric=NAME): %s.",
             join_words(c, names, ", ", more ? " and " : ", "));
}
