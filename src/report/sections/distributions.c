#include "report/sections/distributions.h"

#include <math.h>

#include "analysis/evidence.h"
#include "report/names.h"

#define LONGEST_TIP_LABEL 40

static const double listed[] = {50, 90, 99, 99.9};

static void add_line(Composer *c, Chart *chart, const VariantSummary *variant, const char *metric)
{
    const char *label = member_label(c, variant), *unit = findings_unit(c->findings, metric);
    int colour = c->colours ? variant_colour(c, variant) : (int)chart->lines->len;
    ChartLine *line = chart_add_line(chart, colour, LINE_JOINED);

    chart->legend[colour] = label;
    JSON_EACH (pair, json_get(variant->percentiles, metric)) {
        double percent = json_value(json_first(pair)), y = json_value(json_first(pair)->next);
        const char *tip = words(c, "%s\np%g: %s", clip_to(c, label, LONGEST_TIP_LABEL), percent,
                                *unit ? quantity_of(c, y, unit) : words(c, "%.5g", y));
        line_add_point(line, (ChartPoint){100 / (100 - percent), y, NAN, NAN, tip});
    }
}

static void add_group(Composer *c, const GPtrArray *group)
{
    const char *label = group_label(c, group);
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();

    LIST_EACH (const VariantSummary, variant, group)
        JSON_EACH (points, variant->percentiles)
            if (metrics->len < MOST_METRICS_DRAWN)
                gather(c, metrics, points->string);
    LIST_EACH (const char, metric, metrics) {
        Chart *chart = document_add_chart(
            c->document, CHART_LINES,
            words(c, "distribution:%s%s%s", metric, label ? ":" : "", label ? label : ""),
            words(c, "%s by percentile%s%s", name_of(c, metric), label ? ", " : "",
                  label ? label : ""));
        chart->panel = c->lead || metrics->len > 1;
        chart->x = (Axis){"one value in N is higher", NULL, .log = true};
        chart->y = (Axis){.name = name_of(c, metric), .unit = findings_unit(c->findings, metric)};
        LIST_EACH (const VariantSummary, variant, group)
            if (json_get(variant->percentiles, metric) && chart->lines->len < CHART_COLOURS)
                add_line(c, chart, variant, metric);
    }
}

static double value_at(const cJSON *points, double percent)
{
    JSON_EACH (pair, points)
        if (json_value(json_first(pair)) == percent)
            return json_value(json_first(pair)->next);
    return NAN;
}

static void add_figures(Composer *c)
{
    TextTable *table = add_table(c, NO_LIMIT);

    add_name_columns(c, table);
    add_column(table, "metric", COLUMN_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++)
        add_column(table, words(c, "p%g", listed[i]), COLUMN_NUMERIC);
    LIST_EACH (const VariantSummary, variant, c->variants) {
        JSON_EACH (points, variant->percentiles) {
            add_name_cells(c, table, variant);
            add_cell(table, name_of(c, points->string));
            for (size_t i = 0; i < G_N_ELEMENTS(listed); i++) {
                double value = value_at(points, listed[i]);
                if (isnan(value))
                    add_cell(table, "");
                else
                    add_quantity(c, table, value, findings_unit(c->findings, points->string));
            }
        }
    }
}

void compose_distributions(Composer *c)
{
    bool any = false;

    LIST_EACH (const VariantSummary, variant, c->variants)
        any = any || variant->percentiles;
    if (!any)
        return;
    add_text(c, BLOCK_HEADING, "Distribution within a run");
    add_text(c, BLOCK_REMARK,
             "Each percentile is the mean over the runs, as far as their series can show it. The "
             "median is at N = 2, p99 at 100 and p99.9 at 1,000.");
    LIST_EACH (const GPtrArray, group, c->groups)
        add_group(c, group);
    add_figures(c);
}
