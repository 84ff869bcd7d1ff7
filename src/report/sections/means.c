#include "report/sections/means.h"

#include <math.h>

#include "analysis/evidence.h"
#include "base/text.h"
#include "report/chart/rows.h"
#include "report/names.h"
#include "report/quantity.h"
#include "table/metrics.h"

#define FEWEST_FIGURES 3
#define MOST_FIGURES 5
/* Past this spread the smallest bars could not be seen, so dots on a log axis replace them. */
#define WIDEST_LINEAR_SPREAD 300
#define MOST_OTHER_METRICS 8
#define MOST_RANKED 300
#define MOST_EMPTY_ROWS 3
#define NARROWEST_WITH_LABELS 80
#define TOO_NOISY "too noisy"
#define INTERVAL_HEADING "95% interval"

const MetricSummary *figures_of(const VariantSummary *variant, const char *metric)
{
    static const MetricSummary none = {
        .mean = {NAN, NAN, NAN}, .sd = NAN, .min = NAN, .median = NAN, .max = NAN};
    const MetricSummary *figures = summary_metric(variant, metric);

    return figures ? figures : &none;
}

bool is_too_noisy(const Composer *c, const MetricSummary *figures)
{
    return figures->mean.low < 0 && figures->min >= 0 && *findings_unit(c->findings, figures->name);
}

/* A report has room for this many figures of the interval's width. */
static const char *range_of(Composer *c, Interval range, const char *unit, int figures)
{
    Scale scale = scale_for(fabs(range.low + range.high) / 2, unit);
    double from = range.low / scale.factor, to = range.high / scale.factor;
    double magnitude = floor(log10(fmax(fabs(from), fabs(to))));

    if (!c->detail.full || !isfinite(from + to) || !(fabs(magnitude) <= MOST_FIGURES))
        return name_of(c, keep(c, format_range(range.low, range.high, unit)));

    double wanted = fmin(fmax(magnitude - floor(log10(to - from)) + figures, FEWEST_FIGURES),
                         from == to ? FEWEST_FIGURES : MOST_FIGURES);
    int decimals = (int)fmax(wanted - 1 - magnitude, 0);
    return words(c, "%.*f to %.*f%s%s", decimals, from, decimals, to, *scale.unit ? " " : "",
                 name_of(c, scale.unit));
}

static const char *interval_to(Composer *c, const MetricSummary *figures, int precision)
{
    return is_too_noisy(c, figures)
               ? TOO_NOISY
               : range_of(c, figures->mean, findings_unit(c->findings, figures->name), precision);
}

const char *interval_of(Composer *c, const MetricSummary *figures)
{
    return interval_to(c, figures, 2);
}

const char *surety_of(Composer *c, const MetricSummary *figures)
{
    return isnan(figures->mean.low)   ? "no interval"
           : is_too_noisy(c, figures) ? TOO_NOISY " for an interval"
                                      : words(c, "95%% interval %s", interval_of(c, figures));
}

const char *runs_of(Composer *c, const VariantSummary *variant)
{
    static const char *const troubles[ROW_STATUSES] = {
        [ROW_FAILED] = "failed", [ROW_TIMEOUT] = "timed out", [ROW_WRONG_OUTPUT] = "wrong"};
    const int *runs = variant->runs.by_status;
    int good = variant->steps ? variant->steps->count : runs[ROW_OK];
    GString *text = g_string_new(NULL);

    if (variant->status == ROW_UNAVAILABLE && !good)
        g_string_append(text, "unavailable");
    else if (good || variant->status == ROW_OK)
        g_string_printf(text, "%d %s%s", good,
                        variant->steps ? name_of(c, variant->steps->name) : "run",
                        text_plural(good));
    for (int status = 0; status < ROW_STATUSES; status++) {
        if (troubles[status] && runs[status])
            g_string_append_printf(text, "%s%d %s", text->len ? ", " : "", runs[status],
                                   troubles[status]);
    }
    if (good && runs[ROW_UNAVAILABLE])
        g_string_append_printf(text, ", %d skipped", runs[ROW_UNAVAILABLE]);
    if (variant->invalid && !c->detail.full)
        g_string_append(text, ", invalid");
    return keep(c, g_string_free(text, false));
}

const char *mean_tip(Composer *c, const VariantSummary *variant, const char *metric)
{
    const MetricSummary *figures = figures_of(variant, metric);

    if (!variant)
        return "";
    return words(c, "%s\nmean %s, %s%s", marked(c, variant_label(c, variant), variant),
                 quantity_of(c, figures->mean.value, findings_unit(c->findings, metric)),
                 runs_of(c, variant),
                 isnan(figures->mean.low) ? "" : words(c, "\n%s", surety_of(c, figures)));
}

const char *first_in_rank(const Composer *c)
{
    return findings_direction(c->findings, c->metric) ? "best" : "lowest";
}

const char *heading_above(Composer *c, const VariantSummary *variant, const char **of_group)
{
    if (c->variants->len <= MOST_DRAWN || variant->rank <= BEST_DRAWN)
        return g_steal_pointer(of_group);
    return variant->unranked
               ? "The baseline"
               : words(c, "The baseline, which ranks %d of %u", variant->rank, c->variants->len);
}

static bool needs_log_axis(const Chart *chart)
{
    double least = INFINITY, most = -INFINITY;

    for (guint i = 0; i < chart->rows->len; i++) {
        least = fmin(least, g_array_index(chart->rows, ChartRow, i).value);
        most = fmax(most, g_array_index(chart->rows, ChartRow, i).value);
    }
    return least > 0 && most / least > WIDEST_LINEAR_SPREAD;
}

static ChartRow *add_bar(Composer *c, Chart *chart, const VariantSummary *variant,
                         const char *metric)
{
    Interval mean = figures_of(variant, metric)->mean;
    const char *status = row_status_name(variant->status);
    ChartRow *row = chart_add_row(chart, marked(c, member_label(c, variant), variant));

    row->faded = variant_mark(variant);
    row->value = mean.value;
    row->low = mean.low;
    row->high = mean.high;
    row->samples = json_get(variant->samples, metric);
    row->colour = c->lead || chart->panel ? variant_colour(c, variant) : COLOUR_BLUE;
    row->tip = mean_tip(c, variant, metric);
    row->note = quantity_of(c, mean.value, findings_unit(c->findings, metric));
    if (isnan(mean.value))
        row->note = variant->status == ROW_OK ? "no value" : status;
    else if (variant->status != ROW_OK && !row->faded)
        row->note = words(c, "%s, %s", row->note, status);
    return row;
}

static void add_group_bars(Composer *c, Chart *chart, const GPtrArray *group, const char *metric,
                           bool with_empty_rows)
{
    const char *heading = chart->panel ? NULL : group_label(c, group);

    LIST_EACH (const VariantSummary, variant, group) {
        if (!with_empty_rows && isnan(summary_mean(variant, metric)))
            continue;

        ChartRow *row = add_bar(c, chart, variant, metric);
        row->heading = heading_above(c, variant, &heading);
        if (c->lead && c->colours && !chart->panel)
            chart->legend[row->colour] = member_label(c, variant);
    }
}

const char *metric_label(Composer *c, const char *metric)
{
    const char *meaning = metric_meaning(c, metric);
    return meaning ? words(c, "%s (%s)", name_of(c, metric), meaning) : name_of(c, metric);
}

const char *note_on_arrows(const Chart *chart)
{
    return rows_leave_axis(chart) ? " An arrowhead means that the interval goes on beyond the axis."
                                  : "";
}

const char *means_caption(Composer *c, ChartKind kind)
{
    int most = 0;

    LIST_EACH (const VariantSummary, variant, c->variants)
        most = MAX(most, variant->runs.by_status[ROW_OK]);
    return words(c, "%s are means, whiskers 95%% %s intervals, and small dots the samples%s.",
                 kind == CHART_BARS ? "Bars" : "Large dots",
                 c->findings->interval == INTERVAL_BCA ? "BCa" : "t",
                 most > MOST_SAMPLES ? ", thinned evenly by rank" : "");
}

void add_means_chart(Composer *c, const char *metric, const GPtrArray *only_group)
{
    const char *label = only_group ? group_label(c, only_group) : NULL;
    const char *which = label ? label : text_equal(metric, c->metric) ? NULL : metric;
    const char *scope =
        label ? words(c, ", %s", label)
        : c->variants->len > MOST_DRAWN
            ? words(c, ": the %d %s of %u variants%s", BEST_DRAWN, first_in_rank(c),
                    c->variants->len, which ? words(c, " by %s", name_of(c, c->metric)) : "")
            : "";
    Chart *chart =
        document_add_chart(c->document, CHART_BARS, which ? words(c, "means:%s", which) : "means",
                           words(c, "Mean %s%s", metric_label(c, metric), scope));
    int valueless = 0;

    chart->panel = only_group;
    LIST_EACH (const VariantSummary, variant, only_group ? NULL : c->variants)
        valueless += !!isnan(summary_mean(variant, metric));
    LIST_EACH (const GPtrArray, group, c->groups)
        if (!only_group || group == only_group)
            add_group_bars(c, chart, group, metric, valueless <= MOST_EMPTY_ROWS);
    chart->x = (Axis){words(c, "mean %s", name_of(c, metric)), findings_unit(c->findings, metric),
                      .log = needs_log_axis(chart)};
    chart->kind = chart->x.log ? CHART_DOTS : CHART_BARS;
    chart->caption = words(c, "%s%s", means_caption(c, chart->kind), note_on_arrows(chart));
    if (valueless > MOST_EMPTY_ROWS)
        chart->caption =
            words(c, "%s %d variants have no value, and are left out.", chart->caption, valueless);
}

/* Where only the best are drawn as bars, this shows how the rest lie. */
static void add_ranking_chart(Composer *c)
{
    guint stride = (c->variants->len + MOST_RANKED - 1) / MOST_RANKED;
    Chart *chart =
        document_add_chart(c->document, CHART_LINES, "ranking",
                           words(c, "All variants with results, %s first", first_in_rank(c)));
    ChartLine *line = chart_add_line(chart, COLOUR_BLUE, LINE_POINTS);
    double least = INFINITY, most = 0;

    LIST_EACH (const VariantSummary, variant, c->variants) {
        if (variant->unranked || (guint)(variant->rank - 1) % stride)
            continue;

        Interval mean = figures_of(variant, c->metric)->mean;
        least = fmin(least, mean.value);
        most = fmax(most, mean.value);
        line_add_point(line, (ChartPoint){variant->rank, mean.value, mean.low, mean.high,
                                          mean_tip(c, variant, c->metric)});
    }
    chart->x = (Axis){"rank", NULL, .whole = true};
    chart->y = (Axis){words(c, "mean %s", name_of(c, c->metric)),
                      findings_unit(c->findings, c->metric), .log = least > 0 && most / least > 10};
    chart->caption = stride > 1 ? words(c, "One variant in %u is drawn.", stride) : NULL;
}

static void add_charts(Composer *c, const char *metric)
{
    bool first = text_equal(metric, c->metric), has_curves = false;

    LIST_EACH (const VariantSummary, variant, c->variants)
        has_curves = has_curves || variant->curves;
    /* Groups that have curves get their bars beside them. */
    if (!first || !has_curves || !c->lead)
        add_means_chart(c, metric, NULL);
    if (first && c->variants->len > MOST_DRAWN && !list_length(c->findings->scaling))
        add_ranking_chart(c);
    if (c->variants->len > 1)
        add_text(c, BLOCK_SUBHEADING, "Every variant");
}

static void add_figure_columns(Composer *c, TextTable *table, bool with_bca, int style)
{
    add_column(table, "mean", style);
    if (!c->detail.full) {
        add_column(table, INTERVAL_HEADING, style);
        return;
    }
    add_column(table, c->findings->interval == INTERVAL_BCA ? "95% BCa interval" : "95% t interval",
               style);
    if (with_bca)
        add_column(table, "95% BCa interval", style);
    add_columns(table, WORDS("sd", "min", "median"), style);
}

static void add_figure_cells(Composer *c, TextTable *table, const MetricSummary *figures,
                             bool with_bca)
{
    const char *unit = findings_unit(c->findings, figures->name);
    Interval bca = figures->bca ? *figures->bca : (Interval){NAN, NAN, NAN};

    add_quantity(c, table, figures->mean.value, unit);
    /* Two intervals of one mean take another figure to tell apart. */
    add_number(table, interval_to(c, figures, figures->bca ? 3 : 2), figures->mean.low);
    if (!c->detail.full)
        return;
    if (with_bca)
        add_number(table, range_of(c, bca, unit, 3), bca.low);
    add_quantity(c, table, figures->sd, unit);
    add_quantity(c, table, figures->min, unit);
    add_quantity(c, table, figures->median, unit);
}

static void explain_intervals(Composer *c, const char *metric, bool with_bca)
{
    bool noisy = false;

    LIST_EACH (const VariantSummary, variant, c->listed)
        noisy = noisy || is_too_noisy(c, figures_of(variant, metric));
    if (noisy)
        add_text(c, BLOCK_REMARK,
                 "“" TOO_NOISY "”: the runs vary so much, for their number, that the interval "
                 "would reach below zero.");
    if (with_bca)
        add_text(
            c, BLOCK_REMARK,
            "Rely on the t interval, which allows for each step resembling the last. The BCa "
            "interval takes steps to be independent, and is here to compare with studies that do.");
}

void compose_means(Composer *c, const char *metric)
{
    guint total = c->variants->len;

    if (!total || (c->detail.full && text_equal(metric, c->metric) &&
                   c->findings->headline->kind == HEADLINE_NOTHING))
        return;
    if (c->detail.full)
        add_charts(c, metric);

    TextTable *table = add_table(c, NO_LIMIT);
    bool with_bca =
        figures_of(c->listed->pdata[0], metric)->bca && c->findings->interval != INTERVAL_BCA;
    add_name_columns(c, table);
    add_figure_columns(c, table, with_bca, COLUMN_NUMERIC);
    add_column(table, "samples", c->detail.full ? COLUMN_NUMERIC : COLUMN_UNTITLED);
    LIST_EACH (const VariantSummary, variant, c->listed) {
        if (is_full(table))
            break;
        add_name_cells(c, table, variant);
        add_figure_cells(c, table, figures_of(variant, metric), with_bca);
        add_number(table, runs_of(c, variant), variant->runs.by_status[ROW_OK]);
    }
    if (c->detail.full) {
        note_left_out(c, count_rows(table), total);
        explain_intervals(c, metric, with_bca);
    } else if (c->listed->len < total) {
        add_text(c, BLOCK_REMARK,
                 "And %u more: --top=%u lists them; --where and --sort choose others.",
                 total - c->listed->len, total);
    }
}

int means_width(Composer *c, const GPtrArray *metrics)
{
    int mean = text_width("mean"), interval = text_width(INTERVAL_HEADING), runs = 0;

    LIST_EACH (const VariantSummary, variant, c->listed) {
        int width = text_width(runs_of(c, variant));
        runs = MAX(runs, width);
        LIST_EACH (const char, metric, metrics) {
            const MetricSummary *figures = figures_of(variant, metric);
            width =
                text_width(quantity_of(c, figures->mean.value, findings_unit(c->findings, metric)));
            mean = MAX(mean, width);
            width = text_width(interval_of(c, figures));
            interval = MAX(interval, width);
        }
    }
    return mean + 2 + interval + 2 + runs;
}

static const char *meaning_of(Composer *c, const VariantSummary *variant, const char *metric)
{
    const MetricInfo *info = list_find(c->findings->metric_info, metric);

    if (info && info->reading != READ_AS_IS)
        return info->reading == READ_AT_END ? "at the end" : "per step";
    if (c->detail.full)
        return name_of(c, json_text_or(variant->labels, metric, label_of_metric(metric)));
    return c->detail.width >= NARROWEST_WITH_LABELS ? json_text(variant->labels, metric) : "";
}

void add_means_of_one(Composer *c, const GPtrArray *metrics)
{
    const VariantSummary *variant = c->listed->pdata[0];
    guint total = 0;

    add_gap(c);

    TextTable *table = add_table(c, NO_LIMIT);
    add_column(table, c->detail.full ? "metric" : runs_of(c, variant), COLUMN_TEXT);
    add_figure_columns(c, table, false,
                       COLUMN_NUMERIC | (variant->runs.by_status[ROW_OK] ? 0 : COLUMN_UNTITLED));
    add_column(table, "note", COLUMN_UNTITLED);
    LIST_EACH (const char, metric, metrics) {
        const MetricSummary *figures = figures_of(variant, metric);
        total += figures->n > 0;
        if (!figures->n || is_full(table))
            continue;
        add_cell(table, name_of(c, metric));
        add_figure_cells(c, table, figures, false);
        add_cell(table, meaning_of(c, variant, metric));
    }
    note_left_out(c, count_rows(table), total);
}

static void add_means_of_all(Composer *c, GPtrArray *metrics)
{
    TextTable *table = add_table(c, NO_LIMIT);
    guint total = metrics->len;

    g_ptr_array_set_size(metrics, MIN((int)total, MOST_OTHER_METRICS));
    add_name_columns(c, table);
    LIST_EACH (const char, metric, metrics)
        add_column(table, name_of(c, metric), COLUMN_NUMERIC);
    LIST_EACH (const VariantSummary, variant, c->listed) {
        if (is_full(table))
            break;
        add_name_cells(c, table, variant);
        LIST_EACH (const char, metric, metrics)
            add_quantity(c, table, summary_mean(variant, metric),
                         findings_unit(c->findings, metric));
    }
    note_left_out(c, count_rows(table), c->variants->len);
    if (metrics->len < total)
        add_text(c, BLOCK_REMARK, "These are %u of %u other metrics; --metric reports on any.",
                 metrics->len, total);
}

void compose_other_means(Composer *c)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    /* The figures of a lone variant without a whole result are in no other table. */
    bool every = c->variants->len == 1 && c->findings->headline->kind == HEADLINE_NOTHING;

    LIST_EACH (const MetricInfo, info, c->findings->metric_info)
        if (every || !list_has_text(c->findings->compared_metrics, info->name))
            g_ptr_array_add(others, info->name);
    if (!others->len)
        return;
    add_text(c, BLOCK_FOLD, "Means of the other metrics");
    if (c->variants->len == 1)
        add_means_of_one(c, others);
    else
        add_means_of_all(c, others);
    end_fold(c);
}
