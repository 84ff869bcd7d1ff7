#include "report/page/means.h"

#include <math.h>

#include "base/text.h"
#include "report/page/draft.h"
#include "report/page/names.h"
#include "report/phrases.h"

/* Past this spread the smallest bars could not be seen, so dots on a log axis replace them. */
#define WIDEST_LINEAR_SPREAD 300
#define MOST_OTHER_METRICS 8
#define MOST_RANKED 300
#define MOST_EMPTY_ROWS 3

static bool needs_log_axis(const Chart *chart)
{
    double least = INFINITY, most = -INFINITY;

    for (guint i = 0; i < chart->rows->len; i++) {
        least = fmin(least, g_array_index(chart->rows, ChartRow, i).value);
        most = fmax(most, g_array_index(chart->rows, ChartRow, i).value);
    }
    return least > 0 && most / least > WIDEST_LINEAR_SPREAD;
}

static ChartRow *add_mean_row(Draft *draft, Chart *chart, const cJSON *variant, const char *metric)
{
    const cJSON *summary = variant_metric(variant, metric);
    const char *status = json_text(variant, "status");
    ChartRow *row = chart_add_row(chart, member_label(draft, variant));

    row->value = json_number(summary, "mean");
    row->low = json_number(summary, "low");
    row->high = json_number(summary, "high");
    row->samples = json_at(variant, "samples", metric, NULL);
    row->colour = draft->lead || chart->panel ? variant_colour(draft, variant) : COLOUR_BLUE;
    row->tip = mean_tip(draft, variant, metric);
    row->note = quantity_of(draft, row->value, metric);
    if (!text_equal(status, "ok"))
        row->note = isnan(row->value) ? status : words(draft, "%s, %s", row->note, status);
    else if (isnan(row->value))
        row->note = "no value";
    return row;
}

static bool has_value(const cJSON *variant, const char *metric)
{
    return !isnan(json_number(variant_metric(variant, metric), "mean"));
}

static int count_valueless(const Draft *draft, const char *metric)
{
    int count = 0;

    for (guint i = 0; i < draft->variants->len; i++)
        count += !has_value(draft->variants->pdata[i], metric);
    return count;
}

static void add_group_rows(Draft *draft, Chart *chart, const GPtrArray *group, const char *metric,
                           bool with_empty_rows)
{
    const char *heading = chart->panel ? NULL : group_label(draft, group);

    for (guint i = 0; i < group->len; i++) {
        if (!with_empty_rows && !has_value(group->pdata[i], metric))
            continue;

        ChartRow *row = add_mean_row(draft, chart, group->pdata[i], metric);
        row->heading = g_steal_pointer(&heading);
        if (draft->lead && draft->colours && !chart->panel)
            chart->legend[row->colour] = row->label;
    }
}

const char *means_caption(Draft *draft, ChartKind kind)
{
    int most = 0;

    for (guint i = 0; i < draft->variants->len; i++)
        most = MAX(most, json_int(json_get(draft->variants->pdata[i], "runs"), "ok", 0));
    return words(draft, "%s are means, whiskers 95%% %s intervals, and small dots the samples%s.",
                 kind == CHART_BARS ? "Bars" : "Large dots",
                 text_equal(json_text(draft->findings, "interval"), "bca") ? "BCa" : "t",
                 most > MOST_SAMPLES ? ", thinned evenly by rank" : "");
}

static const char *first_in_rank(const Draft *draft)
{
    return findings_know_direction(draft->findings, draft->metric) ? "best" : "lowest";
}

Chart *add_means_chart(Draft *draft, const char *metric, const GPtrArray *only_group)
{
    const char *label = only_group ? group_label(draft, only_group) : NULL;
    const char *which = label ? label : metric == draft->metric ? NULL : metric;
    Chart *chart = document_add_chart(
        draft->document, CHART_BARS, which ? words(draft, "means:%s", which) : "means",
        words(draft, "Mean %s%s", name_of(draft, metric),
              label ? words(draft, ", %s", label)
              : draft->variants->len > MOST_DRAWN
                  ? words(draft, ": the %s of %u variants%s", first_in_rank(draft),
                          draft->variants->len,
                          which ? words(draft, " by %s", name_of(draft, draft->metric)) : "")
                  : ""));

    int valueless = only_group ? 0 : count_valueless(draft, metric);

    chart->panel = only_group;
    for (guint g = 0; g < draft->groups->len; g++) {
        if (!only_group || draft->groups->pdata[g] == only_group)
            add_group_rows(draft, chart, draft->groups->pdata[g], metric,
                           valueless <= MOST_EMPTY_ROWS);
    }
    chart->x = (Axis){words(draft, "mean %s", name_of(draft, metric)),
                      findings_unit(draft->findings, metric), .log = needs_log_axis(chart)};
    chart->kind = chart->x.log ? CHART_DOTS : CHART_BARS;
    chart->caption = means_caption(draft, chart->kind);
    if (valueless > MOST_EMPTY_ROWS)
        chart->caption = words(draft, "%s %d variants have no value, and are left out.",
                               chart->caption, valueless);
    return chart;
}

/* Where only the best are drawn as bars, this shows how the rest lie. */
static void add_ranking_chart(Draft *draft)
{
    guint stride = (draft->variants->len + MOST_RANKED - 1) / MOST_RANKED;
    Chart *chart = document_add_chart(
        draft->document, CHART_LINES, "ranking",
        words(draft, "All variants with results, %s first", first_in_rank(draft)));
    ChartLine *line = chart_add_line(chart, COLOUR_BLUE, LINE_POINTS);
    double least = INFINITY, most = 0;

    for (guint i = 0; i < draft->variants->len; i++) {
        const cJSON *variant = draft->variants->pdata[i],
                    *summary = variant_metric(variant, draft->metric);
        double mean = json_number(summary, "mean");
        int rank = json_int(variant, "rank", 1);
        if (json_yes(variant, "unranked") || (guint)(rank - 1) % stride)
            continue;
        least = fmin(least, mean);
        most = fmax(most, mean);
        line_add_point(line, (ChartPoint){rank, mean, json_number(summary, "low"),
                                          json_number(summary, "high"),
                                          mean_tip(draft, variant, draft->metric)});
    }
    chart->x = (Axis){"rank", NULL, .whole = true};
    chart->y = (Axis){words(draft, "mean %s", name_of(draft, draft->metric)),
                      findings_unit(draft->findings, draft->metric),
                      .log = least > 0 && most / least > 10};
    chart->caption = stride > 1 ? words(draft, "One variant in %u is drawn.", stride) : NULL;
}

static void add_figure_columns(Draft *draft, Sheet *sheet, bool with_bca)
{
    bool bca = text_equal(json_text(draft->findings, "interval"), "bca");

    sheet_add_column(sheet, "mean", true);
    sheet_add_column(sheet, bca ? "95% BCa interval" : "95% t interval", true);
    if (with_bca)
        sheet_add_column(sheet, "95% BCa interval", true);
    for (const char *const *key = WORDS("sd", "min", "median"); *key; key++)
        sheet_add_column(sheet, *key, true);
}

static void add_figure_cells(Draft *draft, Sheet *sheet, const cJSON *variant, const char *metric,
                             bool with_bca)
{
    const cJSON *summary = variant_metric(variant, metric), *bca = json_get(summary, "bca");
    const char *unit = findings_unit(draft->findings, metric);

    add_quantity_cell(draft, sheet, json_number(summary, "mean"), unit);
    /* Two intervals of one mean take another figure to tell apart. */
    sheet_add_number(sheet, interval_of(draft, summary, metric, bca ? 3 : 2),
                     json_number(summary, "low"));
    if (with_bca)
        sheet_add_number(sheet, interval_of(draft, bca, metric, 3), json_number(bca, "low"));
    for (const char *const *key = WORDS("sd", "min", "median"); *key; key++)
        add_quantity_cell(draft, sheet, json_number(summary, *key), unit);
}

static void add_means_table(Draft *draft, const char *metric)
{
    Sheet *sheet = document_add_sheet(draft->document);
    bool with_bca = json_get(variant_metric(draft->variants->pdata[0], metric), "bca") &&
                    !text_equal(json_text(draft->findings, "interval"), "bca");

    add_name_columns(draft, sheet);
    add_figure_columns(draft, sheet, with_bca);
    sheet_add_column(sheet, "samples", true);
    for (guint i = 0; i < draft->variants->len && !sheet_is_full(sheet); i++) {
        const cJSON *variant = draft->variants->pdata[i];
        add_name_cells(draft, sheet, variant);
        add_figure_cells(draft, sheet, variant, metric, with_bca);
        sheet_add_number(sheet, runs_of(draft, variant),
                         json_number(json_get(variant, "runs"), "ok"));
    }
    note_rows_left_out(draft, sheet, draft->variants->len);
}

void add_means(Draft *draft, const char *metric)
{
    bool primary = metric == draft->metric;

    if (primary && text_equal(json_text(draft->headline, "kind"), "nothing"))
        return;
    /* Groups that have curves get their bars beside them. */
    if (!primary || !(has_curves(draft) && draft->lead))
        add_means_chart(draft, metric, NULL);
    if (primary && draft->variants->len > MOST_DRAWN &&
        !json_first(json_get(draft->findings, "scaling")))
        add_ranking_chart(draft);
    if (draft->variants->len > 1)
        document_add(draft->document, BLOCK_SUBHEADING, "Every variant");
    add_means_table(draft, metric);
}

static void add_metrics_of_one(Draft *draft, const cJSON *variant)
{
    Sheet *sheet = document_add_sheet(draft->document);

    sheet_add_column(sheet, "metric", false);
    add_figure_columns(draft, sheet, false);
    JSON_EACH (metric, json_get(variant, "metrics")) {
        if (sheet_is_full(sheet))
            break;
        sheet_add_text(sheet, name_of(draft, metric->string));
        add_figure_cells(draft, sheet, variant, metric->string, false);
    }
    note_rows_left_out(draft, sheet, (guint)json_length(json_get(variant, "metrics")));
}

static void add_metrics_of_all(Draft *draft, const GPtrArray *metrics)
{
    Sheet *sheet = document_add_sheet(draft->document);
    guint shown = MIN(metrics->len, MOST_OTHER_METRICS);

    add_name_columns(draft, sheet);
    for (guint m = 0; m < shown; m++)
        sheet_add_column(sheet, name_of(draft, metrics->pdata[m]), true);
    for (guint i = 0; i < draft->variants->len && !sheet_is_full(sheet); i++) {
        const cJSON *variant = draft->variants->pdata[i];
        add_name_cells(draft, sheet, variant);
        for (guint m = 0; m < shown; m++)
            add_quantity_cell(draft, sheet,
                              json_number(variant_metric(variant, metrics->pdata[m]), "mean"),
                              findings_unit(draft->findings, metrics->pdata[m]));
    }
    note_rows_left_out(draft, sheet, draft->variants->len);
    if (shown < metrics->len)
        document_add(draft->document, BLOCK_REMARK,
                     words(draft, "These are %u of %u other metrics; --metric reports on any.",
                           shown, metrics->len));
}

void add_other_metrics(Draft *draft)
{
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();

    JSON_EACH (info, json_get(draft->findings, "metric_info")) {
        if (!json_has_text(json_get(draft->findings, "compared_metrics"), info->string))
            g_ptr_array_add(metrics, info->string);
    }
    if (!metrics->len)
        return;
    document_add(draft->document, BLOCK_FOLD, "Means of the other metrics");
    if (draft->variants->len == 1)
        add_metrics_of_one(draft, draft->variants->pdata[0]);
    else
        add_metrics_of_all(draft, metrics);
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}
