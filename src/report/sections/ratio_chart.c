#include "report/sections/ratio_chart.h"

#include <math.h>

#include "analysis/evidence.h"
#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/means.h"
#include "report/sections/verdicts.h"

#define WORST_DRAWN 5
#define LONGEST_TIP 500

const char *confidence_of(Composer *c, const GPtrArray *comparisons)
{
    const Comparison *first = comparisons->pdata[0];

    LIST_EACH (const Comparison, comparison, comparisons)
        if (comparison != first && comparison->confidence != first->confidence)
            return "adjusted";
    return keep(c, format_confidence(first->confidence));
}

static bool have_one_candidate(const GPtrArray *comparisons)
{
    const Comparison *first = comparisons->pdata[0];

    LIST_EACH (const Comparison, comparison, comparisons)
        if (!text_equal(comparison->candidate_level, first->candidate_level))
            return false;
    return true;
}

static bool is_named_by_case(const Composer *c, const Comparison *comparison)
{
    return !text_is_empty(comparison->case_name) && list_length(c->findings->suites) == 1;
}

static ChartRow *add_dot(Composer *c, Chart *chart, const Comparison *comparison, const char *label)
{
    const char *verdict = verdict_in_row(c, comparison);
    ChartRow *row = chart_add_row(chart, label);

    row->value = comparison->ratio.value;
    row->low = comparison->ratio.low;
    row->high = comparison->ratio.high;
    row->colour = comparison->verdict == VERDICT_BETTER  ? COLOUR_BLUE
                  : comparison->verdict == VERDICT_WORSE ? COLOUR_RED
                                                         : COLOUR_GREY;
    row->note = isnan(row->value) ? verdict
                                  : words(c, "%s×, %s", keep(c, format_ratio(row->value)), verdict);
    row->tip = clip_to(c, verdict_sentence(c, comparison), LONGEST_TIP);
    return row;
}

static bool is_unavailable(const Composer *c, const char *variant)
{
    return variant_called(c, variant)->status == ROW_UNAVAILABLE;
}

/* Where neither side can run on this machine, the page's opening has said so. */
static void add_all_dots(Composer *c, Chart *chart, const GPtrArray *comparisons)
{
    bool one_candidate = comparisons->len > 1 && have_one_candidate(comparisons);
    const char *heading = "";
    bool any_ratio = false;

    LIST_EACH (const Comparison, comparison, comparisons)
        any_ratio = any_ratio || !isnan(comparison->ratio.value);
    LIST_EACH (const Comparison, comparison, comparisons) {
        if (any_ratio && is_unavailable(c, comparison->baseline) &&
            is_unavailable(c, comparison->candidate))
            continue;

        const cJSON *other = json_first(comparison->within);
        const char *within = settings_name(c, comparison->within, NULL);
        const char *label =
            !one_candidate ? level_phrase(c, comparison->factor, comparison->candidate_level)
            : is_named_by_case(c, comparison) ? name_of(c, comparison->case_name)
            : other && !other->next           ? level_phrase(c, other->string, other->valuestring)
                                              : within;
        ChartRow *row = add_dot(c, chart, comparison, label);

        if (!one_candidate && !text_equal(within, heading))
            row->heading = heading = within;
    }
}

/* Those that have no ratio come last. */
static int by_ratio(const void *left, const void *right, void *direction)
{
    double a = (*(Comparison *const *)left)->ratio.value,
           b = (*(Comparison *const *)right)->ratio.value;

    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    return *(Direction *)direction == DIRECTION_HIGHER ? (a < b) - (a > b) : (a > b) - (a < b);
}

static void add_extreme_dots(Composer *c, Chart *chart, const GPtrArray *sorted, bool directed)
{
    guint ratios = 0;

    LIST_EACH (const Comparison, comparison, sorted)
        ratios += !isnan(comparison->ratio.value);
    for (guint i = 0; i < ratios; i++) {
        const Comparison *comparison = sorted->pdata[i];
        if (i >= BEST_DRAWN && i + WORST_DRAWN < ratios)
            continue;

        ChartRow *row = add_dot(c, chart, comparison,
                                is_named_by_case(c, comparison)
                                    ? name_of(c, comparison->case_name)
                                    : member_label(c, variant_called(c, comparison->candidate)));
        if (ratios > BEST_DRAWN + WORST_DRAWN && (!i || i + WORST_DRAWN == ratios))
            row->heading =
                words(c, "The %d %s of %u", i ? WORST_DRAWN : BEST_DRAWN,
                      directed ? (i ? "worst" : "best") : (i ? "highest" : "lowest"), ratios);
    }
}

static const char *title_of(Composer *c, const GPtrArray *comparisons)
{
    const Comparison *first = comparisons->pdata[0];
    const char *factor = first->factor, *baseline = baseline_phrase(c, first);

    if (have_one_candidate(comparisons))
        return words(c, "%s against %s", level_phrase(c, factor, first->candidate_level), baseline);
    if (g_strv_contains(WORDS("cmd", "cmd_key", "experiment", "file", "flags"), factor))
        return words(c, "Each variant against %s", baseline);
    return words(c, "Ratios to %s=%s", factor_name(c, factor),
                 level_name(c, factor, first->baseline_level));
}

void add_ratio_chart(Composer *c, GPtrArray *comparisons)
{
    const Comparison *first = comparisons->pdata[0];
    const char *metric = first->metric, *confidence = confidence_of(c, comparisons);
    Direction direction = findings_direction(c->findings, metric);
    Chart *chart =
        document_add_chart(c->document, CHART_DOTS,
                           text_equal(metric, c->metric) ? "ratios" : words(c, "ratios:%s", metric),
                           title_of(c, comparisons));

    chart->x = (Axis){name_of(c, metric), "× the baseline's", .log = true};
    chart->reference = 1;
    chart->margin = c->findings->margin / 100;
    if (comparisons->len <= MOST_DRAWN) {
        add_all_dots(c, chart, comparisons);
    } else {
        g_ptr_array_sort_with_data(comparisons, by_ratio, &direction);
        add_extreme_dots(c, chart, comparisons, direction != DIRECTION_UNKNOWN);
    }
    chart->caption = words(
        c, "Ratios of means, with %s intervals. The band is ±%g%%, which counts as equivalent.%s%s",
        confidence, c->findings->margin, why_wider(c, first->confidence), note_on_arrows(chart));
}
