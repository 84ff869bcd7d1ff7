#include "report/sections/curves.h"

#include <math.h>

#include "analysis/evidence.h"
#include "base/text.h"
#include "report/names.h"
#include "report/sections/means.h"
#include "report/sections/verdicts.h"

#define PANELS_IN_A_ROW 3
#define LONGEST_TIP_LABEL 40

static const char *step_name(Composer *c, const VariantSummary *variant)
{
    return variant->steps ? name_of(c, variant->steps->name) : "step";
}

static void add_curve(Composer *c, Chart *chart, const VariantSummary *variant, const char *metric)
{
    const char *label = marked(c, member_label(c, variant), variant), *step = step_name(c, variant),
               *brief = clip_to(c, label, LONGEST_TIP_LABEL),
               *unit = findings_unit(c->findings, metric);
    int colour = c->colours ? variant_colour(c, variant) : (int)chart->lines->len;
    ChartLine *line = chart_add_line(chart, colour, LINE_JOINED);

    chart->legend[colour] = label;
    chart->x = (Axis){step, NULL, .whole = true};
    JSON_EACH (pair, json_get(variant->curves, metric)) {
        double x = json_value(json_first(pair)), y = json_value(json_first(pair)->next);
        const char *value = *unit ? quantity_of(c, y, unit) : words(c, "%.5g", y);
        chart->x.whole = chart->x.whole && x == floor(x);
        line_add_point(
            line, (ChartPoint){x, y, NAN, NAN, words(c, "%s\n%s %.8g: %s", brief, step, x, value)});
    }
}

static void add_curve_chart(Composer *c, const GPtrArray *group, const char *metric, bool panel)
{
    const char *label = group_label(c, group);
    Chart *chart = document_add_chart(
        c->document, CHART_LINES,
        label ? words(c, "series:%s:%s", metric, label) : words(c, "series:%s", metric),
        words(c, "%s by %s%s%s", name_of(c, metric), step_name(c, group->pdata[0]),
              label ? ", " : "", label ? label : ""));

    chart->panel = panel;
    chart->y = (Axis){.name = name_of(c, metric), .unit = findings_unit(c->findings, metric)};
    LIST_EACH (const VariantSummary, variant, group)
        if (json_get(variant->curves, metric) && chart->lines->len < CHART_COLOURS)
            add_curve(c, chart, variant, metric);
}

/* The group's own verdict, if it has just one. */
static void add_group_verdict(Composer *c, const GPtrArray *group)
{
    LIST_EACH (const Comparison, comparison, group->len == 2 ? c->findings->comparisons : NULL) {
        const VariantSummary *candidate = variant_called(c, comparison->candidate);

        if (text_equal(comparison->metric, c->metric) && text_equal(comparison->factor, c->lead) &&
            (candidate == group->pdata[0] || candidate == group->pdata[1]))
            add_text(c, BLOCK_PARAGRAPH, "%s",
                     verdict_between(c, comparison, baseline_phrase(c, comparison),
                                     member_label(c, candidate)));
    }
}

static void add_group(Composer *c, const GPtrArray *group)
{
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    int panels = 0;

    LIST_EACH (const VariantSummary, variant, group) {
        JSON_EACH (curve, variant->curves) {
            if (metrics->len < MOST_METRICS_DRAWN)
                gather(c, metrics, curve->string);
        }
    }
    if (c->lead) {
        add_text(c, BLOCK_SUBHEADING, "%s", group_label(c, group));
        add_group_verdict(c, group);
        add_means_chart(c, c->metric, group);
        panels++;
    }
    LIST_EACH (const char, metric, metrics) {
        if (c->lead && panels++ == PANELS_IN_A_ROW)
            add_text(c, BLOCK_FOLD, "More series");
        add_curve_chart(c, group, metric, c->lead || metrics->len > 1);
    }
    if (panels > PANELS_IN_A_ROW)
        end_fold(c);
}

/* Where there are no charts, as in Markdown, this still says where each curve ended. */
static void add_last_values(Composer *c)
{
    add_text(c, BLOCK_FOLD, "The last point of each series");

    TextTable *table = add_table(c, NO_LIMIT);
    add_name_columns(c, table);
    add_column(table, "metric", COLUMN_TEXT);
    add_columns(table, WORDS("at", "value"), COLUMN_NUMERIC);
    LIST_EACH (const VariantSummary, variant, c->variants) {
        JSON_EACH (curve, variant->curves) {
            const cJSON *x = json_first(cJSON_GetArrayItem(curve, json_length(curve) - 1));
            add_name_cells(c, table, variant);
            add_cell(table, name_of(c, curve->string));
            add_number(table, words(c, "%s %.8g", step_name(c, variant), json_value(x)),
                       json_value(x));
            add_quantity(c, table, json_value(x->next), findings_unit(c->findings, curve->string));
        }
    }
    end_fold(c);
}

void compose_curves(Composer *c)
{
    const VariantSummary *any = NULL;
    bool averaged = false;

    LIST_EACH (const VariantSummary, variant, c->variants) {
        any = variant->curves ? variant : any;
        averaged = averaged || variant->curves_averaged;
    }
    if (!any)
        return;
    add_text(c, BLOCK_HEADING, "By %s", step_name(c, any));
    if (c->lead || averaged || !c->colours)
        add_text(c, BLOCK_REMARK, "%s%s%s",
                 c->lead ? words(c, "%s ", means_caption(c, CHART_BARS)) : "",
                 averaged ? "Each point of a long series is the mean of a stretch of it. " : "",
                 c->colours ? ""
                            : words(c, "The first %d variants are drawn; --where picks others.",
                                    CHART_COLOURS));
    LIST_EACH (const GPtrArray, group, c->groups)
        add_group(c, group);
    add_last_values(c);
}
