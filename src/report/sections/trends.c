#include "report/sections/trends.h"

#include <math.h>

#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/means.h"

#define MOST_TABLES_IN_REPORT 12

/* Each result starts with its TrendScope. */
typedef struct {
    const char *title;
    const char *const *headings;
    bool (*has_bounds)(const void *result);
    void (*add_cells)(Composer *c, TextTable *table, const void *result);
} TrendKind;

static void add_estimate(Composer *c, TextTable *table, Interval estimate, const char *unit)
{
    add_quantity(c, table, estimate.value, unit);
    add_number(table, name_of(c, keep(c, format_range(estimate.low, estimate.high, unit))),
               estimate.low);
}

static bool fit_has_bounds(const void *fit)
{
    return ((const LineFit *)fit)->as_expected != MAYBE_UNKNOWN;
}

static void add_fit(Composer *c, TextTable *table, const void *result)
{
    const LineFit *fit = result;
    const char *unit = findings_unit(c->findings, fit->scope.metric);

    add_estimate(c, table, fit->slope, unit);
    add_quantity(c, table, fit->intercept.value, unit);
    add_cell(table, slope_sign_names[fit->trend]);
}

static bool exponent_has_bounds(const void *step)
{
    return ((const LocalExponent *)step)->as_expected != MAYBE_UNKNOWN;
}

static void add_exponent(Composer *c, TextTable *table, const void *result)
{
    const LocalExponent *step = result;

    add_number(table, words(c, "%.10g to %.10g", step->from, step->to), step->from);
    add_estimate(c, table, step->exponent, "");
}

static void add_trend(Composer *c, const TrendKind *kind, void *const *results, guint count)
{
    const TrendScope *first = results[0];
    bool folded = kind->has_bounds(first);

    /* One that has bounds speaks through a warning, if it has anything to say. */
    if (folded && !c->detail.full && !c->detail.all)
        return;
    add_text(c, folded ? BLOCK_FOLD : BLOCK_HEADING,
             "%s against %s, %s:", name_of(c, first->metric),
             name_of(c, factor_label(first->factor)), kind->title);

    TextTable *table = add_table(c, NO_LIMIT);
    g_autoptr(cJSON) within = cJSON_CreateObject();
    for (guint i = 0; i < count; i++)
        json_merge(within, ((TrendScope *)results[i])->within);
    add_level_columns(c, table, within);
    add_columns(table, kind->headings, COLUMN_NUMERIC);
    for (guint i = 0; i < count && !is_full(table); i++) {
        add_level_cells(c, table, within, ((TrendScope *)results[i])->within);
        kind->add_cells(c, table, results[i]);
    }
    note_left_out(c, count_rows(table), count);
    if (folded)
        end_fold(c);
}

static void add_kind(Composer *c, const GPtrArray *results, const TrendKind *kind)
{
    guint tables = most_shown(c, NO_LIMIT, MOST_TABLES_IN_REPORT);

    for (guint from = 0, to = 0; from < list_length(results) && tables--; from = to) {
        const TrendScope *first = results->pdata[from];
        while (to < results->len &&
               text_equal(((TrendScope *)results->pdata[to])->metric, first->metric) &&
               text_equal(((TrendScope *)results->pdata[to])->factor, first->factor) &&
               kind->has_bounds(results->pdata[to]) == kind->has_bounds(first))
            to++;
        add_trend(c, kind, results->pdata + from, to - from);
    }
}

void compose_trends(Composer *c)
{
    add_kind(c, c->findings->fits,
             &(TrendKind){"as a line", WORDS("slope", "95% interval", "at zero", "trend"),
                          fit_has_bounds, add_fit});
    add_kind(c, c->findings->exponents,
             &(TrendKind){"as a power between neighbours",
                          WORDS("from", "exponent", "95% interval"), exponent_has_bounds,
                          add_exponent});
}

static const char *series_label(Composer *c, const PowerLaw *law)
{
    const char *within = settings_name(c, law->within, NULL);
    return *within ? within : name_of(c, c->metric);
}

static void draw_power_law(Composer *c, Chart *chart, const PowerLaw *law, int colour)
{
    ChartLine *line = law->misses ? NULL : chart_add_line(chart, colour, LINE_FITTED);

    LIST_EACH (const PowerLawPoint, point, line ? law->points : NULL)
        line_add_point(line, (ChartPoint){.x = point->size, .y = point->fitted});
    line = chart_add_line(chart, colour, LINE_JOINED);
    LIST_EACH (const PowerLawPoint, point, law->points) {
        const VariantSummary *variant = variant_called(c, point->variant);
        Interval mean = figures_of(variant, c->metric)->mean;
        line_add_point(line, (ChartPoint){point->size, mean.value, mean.low, mean.high,
                                          mean_tip(c, variant, c->metric)});
    }
    chart->legend[colour] =
        law->misses ? series_label(c, law)
                    : words(c, "%s: exponent %.2f", series_label(c, law), law->exponent.value);
}

static guint count_missing(const GPtrArray *laws)
{
    guint count = 0;

    LIST_EACH (const PowerLaw, law, laws)
        count += law->misses;
    return count;
}

static const char *power_law_caption(Composer *c, const GPtrArray *laws)
{
    const PowerLaw *first = laws->pdata[0];
    guint missing = count_missing(laws);

    return words(
        c, "Means with 95%% intervals; an arrowhead means that one goes on beyond the axis.%s%s%s",
        missing < laws->len
            ? " Dashed lines are power laws, fitted by least squares to the logarithms."
            : "",
        !missing              ? ""
        : missing < laws->len ? " A series that follows no single power has none."
                              : " No single power fits these means, so none is drawn.",
        first->groups > (int)laws->len
            ? words(c, " %u of %d series are drawn.", laws->len, first->groups)
            : "");
}

static void add_power(Composer *c, TextTable *table, double exponent)
{
    add_number(table, isnan(exponent) ? "-" : words(c, "%.2f", exponent), exponent);
}

void add_power_law_chart(Composer *c)
{
    const GPtrArray *laws = c->findings->scaling;

    if (!list_length(laws))
        return;

    const PowerLaw *first = laws->pdata[0];
    const char *metric = name_of(c, c->metric), *size = factor_name(c, first->factor);
    Chart *chart = document_add_chart(c->document, CHART_LINES, "scaling",
                                      words(c, "%s against %s", metric_label(c, c->metric), size));
    chart->x = (Axis){size, NULL, .log = true};
    chart->y = (Axis){metric, findings_unit(c->findings, c->metric), .log = true};
    chart->caption = power_law_caption(c, laws);

    TextTable *table = add_table(c, NO_LIMIT);
    bool any = count_missing(laws) < laws->len;
    add_column(table, "series", COLUMN_TEXT);
    if (any)
        add_columns(table, WORDS("exponent over all sizes", "95% interval"), COLUMN_NUMERIC);
    add_columns(table, WORDS("exponent between the two smallest", "between the two largest"),
                COLUMN_NUMERIC);
    LIST_EACH (const PowerLaw, law, laws) {
        Interval all = law->misses ? (Interval){NAN, NAN, NAN} : law->exponent;
        draw_power_law(c, chart, law, (int)count_rows(table));
        add_cell(table, series_label(c, law));
        if (any) {
            add_power(c, table, all.value);
            add_number(table, law->misses ? "-" : words(c, "%.2f to %.2f", all.low, all.high),
                       all.low);
        }
        add_power(c, table, law->first_exponent);
        add_power(c, table, law->last_exponent);
    }
}
