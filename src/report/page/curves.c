#include "report/page/curves.h"

#include <math.h>

#include "base/text.h"
#include "report/page/draft.h"
#include "report/page/means.h"
#include "report/page/names.h"
#include "report/phrases.h"
#include "report/quantity.h"

#define PANELS_IN_A_ROW 3
#define LONGEST_TIP_LABEL 40

static const char *step_name(Draft *draft, const cJSON *variant)
{
    return name_of(draft, json_text_or(json_get(variant, "steps"), "name", "step"));
}

static void add_curve(Draft *draft, Chart *chart, const cJSON *variant, const char *metric,
                      int colour)
{
    const char *label = member_label(draft, variant), *step = step_name(draft, variant),
               *brief = document_clip(draft->document, label, LONGEST_TIP_LABEL);
    Scale scale = {1, findings_unit(draft->findings, metric)};
    ChartLine *line = chart_add_line(chart, colour, LINE_JOINED);

    chart->legend[colour] = label;
    chart->x = (Axis){step, NULL, .whole = true};
    JSON_EACH (pair, json_at(variant, "curves", metric, NULL)) {
        double x = json_value(json_first(pair)), y = json_value(json_first(pair)->next);
        const char *value = *scale.unit ? quantity_of(draft, y, metric) : words(draft, "%.5g", y);
        chart->x.whole = chart->x.whole && x == floor(x);
        line_add_point(line, (ChartPoint){x, y, NAN, NAN,
                                          words(draft, "%s\n%s %.8g: %s", brief, step, x, value)});
    }
}

static void add_curve_chart(Draft *draft, const GPtrArray *group, const char *metric, bool panel)
{
    const char *label = group_label(draft, group);
    Chart *chart = document_add_chart(
        draft->document, CHART_LINES,
        label ? words(draft, "series:%s:%s", metric, label) : words(draft, "series:%s", metric),
        words(draft, "%s by %s%s%s", name_of(draft, metric), step_name(draft, group->pdata[0]),
              label ? ", " : "", label ? label : ""));

    chart->panel = panel;
    chart->y =
        (Axis){.name = name_of(draft, metric), .unit = findings_unit(draft->findings, metric)};
    for (guint i = 0; i < group->len && chart->lines->len < CHART_COLOURS; i++) {
        if (json_at(group->pdata[i], "curves", metric, NULL))
            add_curve(draft, chart, group->pdata[i], metric,
                      draft->colours ? variant_colour(draft, group->pdata[i])
                                     : (int)chart->lines->len);
    }
}

/* The group's own verdict, if it has just one. */
static void add_group_verdict(Draft *draft, const GPtrArray *group)
{
    JSON_EACH (comparison, group->len == 2 ? json_get(draft->findings, "comparisons") : NULL) {
        const char *factor = json_text(comparison, "factor");
        const cJSON *candidate = variant_called(draft, json_text(comparison, "candidate"));
        if (!text_equal(json_text(comparison, "metric"), draft->metric) ||
            !text_equal(factor, draft->lead) ||
            (candidate != group->pdata[0] && candidate != group->pdata[1]))
            continue;
        document_add(
            draft->document, BLOCK_PARAGRAPH,
            keep(draft, phrase_comparison(
                            draft->findings, comparison,
                            bare_name(draft, factor, json_text(comparison, "baseline_level")),
                            bare_name(draft, factor, json_text(comparison, "candidate_level")))));
    }
}

static void add_group(Draft *draft, const GPtrArray *group)
{
    g_autoptr(cJSON) metrics = cJSON_CreateArray();
    int panels = 0;

    for (guint i = 0; i < group->len; i++) {
        JSON_EACH (curve, json_get(group->pdata[i], "curves")) {
            if (json_length(metrics) < MOST_METRICS_DRAWN)
                json_push_unique(metrics, curve->string);
        }
    }
    if (draft->lead) {
        document_add(draft->document, BLOCK_SUBHEADING, group_label(draft, group));
        add_group_verdict(draft, group);
        add_means_chart(draft, draft->metric, group);
        panels++;
    }
    JSON_EACH (metric, metrics) {
        if (draft->lead && panels++ == PANELS_IN_A_ROW)
            document_add(draft->document, BLOCK_FOLD, "More series");
        add_curve_chart(draft, group, words(draft, "%s", metric->valuestring),
                        draft->lead || json_length(metrics) > 1);
    }
    if (panels > PANELS_IN_A_ROW)
        document_add(draft->document, BLOCK_FOLD_END, NULL);
}

/* Where there are no charts, as in Markdown, this still says where each curve ended. */
static void add_last_values(Draft *draft)
{
    document_add(draft->document, BLOCK_FOLD, "The last point of each series");

    Sheet *sheet = document_add_sheet(draft->document);
    add_name_columns(draft, sheet);
    sheet_add_column(sheet, "metric", false);
    sheet_add_column(sheet, "at", true);
    sheet_add_column(sheet, "value", true);
    for (guint i = 0; i < draft->variants->len; i++) {
        const cJSON *variant = draft->variants->pdata[i];
        JSON_EACH (curve, json_get(variant, "curves")) {
            const cJSON *x = json_first(cJSON_GetArrayItem(curve, json_length(curve) - 1));
            add_name_cells(draft, sheet, variant);
            sheet_add_text(sheet, name_of(draft, curve->string));
            sheet_add_number(sheet,
                             words(draft, "%s %.8g", step_name(draft, variant), json_value(x)),
                             json_value(x));
            add_quantity_cell(draft, sheet, json_value(x->next),
                              findings_unit(draft->findings, curve->string));
        }
    }
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}

void add_curve_panels(Draft *draft)
{
    const cJSON *any = NULL;
    bool averaged = false;

    for (guint i = 0; i < draft->variants->len; i++) {
        any = json_get(draft->variants->pdata[i], "curves") ? draft->variants->pdata[i] : any;
        averaged = averaged || json_yes(draft->variants->pdata[i], "curves_averaged");
    }
    if (!any)
        return;
    document_add(draft->document, BLOCK_HEADING, words(draft, "By %s", step_name(draft, any)));

    const char *remark = words(
        draft, "%s%s%s", draft->lead ? words(draft, "%s ", means_caption(draft, CHART_BARS)) : "",
        averaged ? "Each point of a long series is the mean of a stretch of it. " : "",
        draft->colours ? ""
                       : words(draft, "The first %d variants are drawn; --where picks others.",
                               CHART_COLOURS));
    if (*remark)
        document_add(draft->document, BLOCK_REMARK, remark);
    for (guint g = 0; g < draft->groups->len; g++)
        add_group(draft, draft->groups->pdata[g]);
    add_last_values(draft);
}

static const char *fit_label(Draft *draft, const cJSON *fit)
{
    const char *within = settings_name(draft, json_get(fit, "within"), NULL);
    return *within ? within : name_of(draft, draft->metric);
}

static void add_fit(Draft *draft, Chart *chart, const cJSON *fit, int colour)
{
    ChartLine *line = chart_add_line(chart, colour, LINE_FITTED);

    JSON_EACH (point, json_get(fit, "points"))
        line_add_point(
            line, (ChartPoint){.x = json_number(point, "size"), .y = json_number(point, "fitted")});
    line = chart_add_line(chart, colour, LINE_JOINED);
    JSON_EACH (point, json_get(fit, "points")) {
        const cJSON *variant = variant_called(draft, json_text(point, "variant")),
                    *summary = variant_metric(variant, draft->metric);
        line_add_point(line, (ChartPoint){json_number(point, "size"), json_number(summary, "mean"),
                                          json_number(summary, "low"), json_number(summary, "high"),
                                          mean_tip(draft, variant, draft->metric)});
    }
    chart->legend[colour] =
        words(draft, "%s: exponent %.2f", fit_label(draft, fit), json_number(fit, "exponent"));
}

static void add_fit_table(Draft *draft, const cJSON *fits)
{
    Sheet *sheet = document_add_sheet(draft->document);

    sheet_add_column(sheet, "series", false);
    sheet_add_column(sheet, "exponent", true);
    sheet_add_column(sheet, "95% interval", true);
    sheet_add_column(sheet, "between the two largest", true);
    JSON_EACH (fit, fits) {
        double exponent = json_number(fit, "exponent"), last = json_number(fit, "last_exponent");
        sheet_add_text(sheet, fit_label(draft, fit));
        sheet_add_number(sheet, words(draft, "%.2f", exponent), exponent);
        sheet_add_number(
            sheet, words(draft, "%.2f to %.2f", json_number(fit, "low"), json_number(fit, "high")),
            json_number(fit, "low"));
        sheet_add_number(sheet, isnan(last) ? "-" : words(draft, "%.2f", last), last);
    }
}

void add_scaling_chart(Draft *draft)
{
    const cJSON *fits = json_get(draft->findings, "scaling");
    int colour = 0, groups = json_int(json_first(fits), "groups", 0);

    if (!json_first(fits))
        return;

    const char *metric = name_of(draft, draft->metric),
               *size = name_of(draft, factor_label(json_text(json_first(fits), "factor")));
    Chart *chart = document_add_chart(draft->document, CHART_LINES, "scaling",
                                      words(draft, "%s against %s", metric, size));
    chart->x = (Axis){size, NULL, .log = true};
    chart->y = (Axis){metric, findings_unit(draft->findings, draft->metric), .log = true};
    chart->caption =
        words(draft,
              "Means with 95%% intervals. Dashed lines are power laws, fitted by least squares "
              "to the logarithms.%s",
              groups > json_length(fits)
                  ? words(draft, " %d of %d series are drawn.", json_length(fits), groups)
                  : "");
    JSON_EACH (fit, fits)
        add_fit(draft, chart, fit, colour++);
    add_fit_table(draft, fits);
}
