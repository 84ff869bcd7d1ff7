#include "report/page/ratios.h"

#include <math.h>

#include "base/text.h"
#include "report/page/draft.h"
#include "report/page/finding.h"
#include "report/page/names.h"
#include "report/phrases.h"
#include "report/quantity.h"

#define MOST_FACTORS 4
#define WORST_DRAWN 5
#define LONGEST_CAVEAT 400

static int by_ratio(const void *left, const void *right, void *higher_first)
{
    double a = json_number(*(cJSON *const *)left, "ratio"),
           b = json_number(*(cJSON *const *)right, "ratio");

    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    return *(bool *)higher_first ? (a < b) - (a > b) : (a > b) - (a < b);
}

static const char *ratio_text(Draft *draft, const cJSON *comparison)
{
    double ratio = json_number(comparison, "ratio");
    return isnan(ratio) ? "-" : words(draft, "%s×", keep(draft, format_ratio(ratio)));
}

static const char *range_text(Draft *draft, const cJSON *comparison)
{
    double low = json_number(comparison, "low"), high = json_number(comparison, "high");

    return isnan(low) ? "-"
                      : words(draft, "%s to %s", keep(draft, format_ratio(low)),
                              keep(draft, format_ratio(high)));
}

static const char *confidence_of(Draft *draft, const GPtrArray *comparisons)
{
    return comparisons_share(comparisons, "confidence")
               ? keep(draft, format_confidence(json_number(comparisons->pdata[0], "confidence")))
               : "adjusted";
}

static ChartRow *add_ratio_row(Draft *draft, Chart *chart, const cJSON *comparison,
                               const char *label)
{
    const char *verdict = json_text(comparison, "verdict"),
               *word = phrase_verdict(draft->findings, comparison);
    ChartRow *row = chart_add_row(chart, label);

    row->value = json_number(comparison, "ratio");
    row->low = json_number(comparison, "low");
    row->high = json_number(comparison, "high");
    row->colour = text_equal(verdict, "better")  ? COLOUR_BLUE
                  : text_equal(verdict, "worse") ? COLOUR_RED
                                                 : COLOUR_GREY;
    row->note =
        isnan(row->value) ? word : words(draft, "%s, %s", ratio_text(draft, comparison), word);
    row->tip = document_clip(draft->document, comparison_sentence(draft, comparison), 500);
    return row;
}

static const char *candidate_label(Draft *draft, const cJSON *comparison)
{
    return bare_name(draft, json_text(comparison, "factor"),
                     json_text(comparison, "candidate_level"));
}

static const char *within_label(Draft *draft, const cJSON *comparison)
{
    const cJSON *within = json_get(comparison, "within"), *only = json_first(within);

    return only && !only->next ? bare_name(draft, only->string, only->valuestring)
                               : settings_name(draft, within, NULL);
}

static void add_all_rows(Draft *draft, Chart *chart, const GPtrArray *comparisons)
{
    bool one_candidate = comparisons->len > 1 && comparisons_share(comparisons, "candidate_level");
    const char *heading = "";

    for (guint i = 0; i < comparisons->len; i++) {
        const cJSON *comparison = comparisons->pdata[i];
        const char *within = settings_name(draft, json_get(comparison, "within"), NULL);
        ChartRow *row = add_ratio_row(draft, chart, comparison,
                                      one_candidate ? within_label(draft, comparison)
                                                    : candidate_label(draft, comparison));
        if (!one_candidate && !text_equal(within, heading))
            row->heading = heading = within;
    }
}

/* The comparisons are in order, with those that have no ratio last. */
static void add_extreme_rows(Draft *draft, Chart *chart, const GPtrArray *comparisons, guint ratios)
{
    bool known =
        findings_know_direction(draft->findings, json_text(comparisons->pdata[0], "metric"));

    for (guint i = 0; i < ratios; i++) {
        const cJSON *comparison = comparisons->pdata[i];
        if (i >= BEST_DRAWN && i + WORST_DRAWN < ratios)
            continue;

        const char *label =
            member_label(draft, variant_called(draft, json_text(comparison, "candidate")));
        ChartRow *row = add_ratio_row(draft, chart, comparison, label);
        if (ratios > BEST_DRAWN + WORST_DRAWN && (!i || i + WORST_DRAWN == ratios))
            row->heading =
                words(draft, "The %d %s of %u", i ? WORST_DRAWN : BEST_DRAWN,
                      known ? (i ? "worst" : "best") : (i ? "highest" : "lowest"), ratios);
    }
}

static void add_ratio_chart(Draft *draft, const GPtrArray *comparisons, guint ratios)
{
    const cJSON *first = comparisons->pdata[0];
    const char *metric = json_text(first, "metric"), *factor = json_text(first, "factor");
    const char *subject = comparisons_share(comparisons, "candidate_level")
                              ? bare_name(draft, factor, json_text(first, "candidate_level"))
                              : words(draft, "Each %s",
                                      text_equal(factor, "cmd") || text_equal(factor, "flags")
                                          ? "variant"
                                          : name_of(draft, factor_label(factor)));
    Chart *chart = document_add_chart(
        draft->document, CHART_DOTS,
        text_equal(metric, draft->metric) ? "ratios" : words(draft, "ratios:%s", metric),
        words(draft, "%s against %s", subject,
              bare_name(draft, factor, json_text(first, "baseline_level"))));

    chart->x = (Axis){name_of(draft, metric), "× the baseline's", .log = true};
    chart->reference = 1;
    chart->margin = json_number(draft->findings, "margin") / 100;
    chart->caption = words(
        draft,
        "Ratios of means, with %s intervals%s. The band is ±%g%%, which counts as equivalent.",
        confidence_of(draft, comparisons),
        text_equal(confidence_of(draft, comparisons), "95%") ? ""
                                                             : " (95% for each baseline's set)",
        json_number(draft->findings, "margin"));
    if (comparisons->len <= MOST_DRAWN)
        add_all_rows(draft, chart, comparisons);
    else
        add_extreme_rows(draft, chart, comparisons, ratios);
}

static const char *verdict_text(Draft *draft, const cJSON *comparison)
{
    g_autofree char *more = phrase_more_rounds(comparison);
    const char *verdict = phrase_verdict(draft->findings, comparison),
               *gate = json_text(comparison, "gate"),
               *why = more                                      ? more
                      : isnan(json_number(comparison, "ratio")) ? NULL
                                                                : json_text(comparison, "reason");

    return words(draft, "%s%s%s%s%s", verdict, gate ? ", gate " : "", gate ? gate : "",
                 why ? ": " : "", why ? why : "");
}

static void add_ratio_table(Draft *draft, const GPtrArray *comparisons)
{
    const cJSON *first = comparisons->pdata[0];
    const char *baseline =
        bare_name(draft, json_text(first, "factor"), json_text(first, "baseline_level"));

    document_add(draft->document, BLOCK_FOLD, words(draft, "Table of ratios to %s", baseline));

    Sheet *sheet = document_add_sheet(draft->document);
    add_name_columns(draft, sheet);
    sheet_add_column(sheet, "ratio", true);
    sheet_add_column(sheet, words(draft, "%s interval", confidence_of(draft, comparisons)), true);
    sheet_add_column(sheet, "verdict", false);
    for (guint i = 0; i < comparisons->len && !sheet_is_full(sheet); i++) {
        const cJSON *comparison = comparisons->pdata[i];
        add_name_cells(draft, sheet, variant_called(draft, json_text(comparison, "candidate")));
        sheet_add_number(sheet, ratio_text(draft, comparison), json_number(comparison, "ratio"));
        sheet_add_number(sheet, range_text(draft, comparison), json_number(comparison, "low"));
        sheet_add_text(sheet, verdict_text(draft, comparison));
    }
    note_rows_left_out(draft, sheet, comparisons->len);
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}

static bool add_factor(Draft *draft, const char *metric, const char *factor)
{
    g_autoptr(GPtrArray) comparisons = g_ptr_array_new();
    bool higher = findings_higher_is_better(draft->findings, metric);
    guint ratios = 0;

    JSON_EACH (comparison, json_get(draft->findings, "comparisons")) {
        if (text_equal(json_text(comparison, "metric"), metric) &&
            text_equal(json_text(comparison, "factor"), factor)) {
            g_ptr_array_add(comparisons, comparison);
            ratios += !isnan(json_number(comparison, "ratio"));
        }
    }
    if (!comparisons->len)
        return false;

    g_autoptr(cJSON) caveats = phrase_caveats(comparisons, true);
    JSON_EACH (caveat, caveats) {
        if (!text_equal(caveat->valuestring, draft->document->headline))
            document_add(draft->document,
                         text_after(caveat->valuestring, "No ratio") ? BLOCK_CAUTION
                                                                     : BLOCK_PARAGRAPH,
                         document_clip(draft->document, words(draft, "%s", caveat->valuestring),
                                       LONGEST_CAVEAT));
    }
    if (!ratios)
        return false;
    if (comparisons->len > MOST_DRAWN)
        g_ptr_array_sort_with_data(comparisons, by_ratio, &higher);
    /* That a larger size takes longer is no news: the fit says how much. */
    if (metric != draft->metric || !text_equal(json_text(draft->headline, "kind"), "scaling"))
        add_ratio_chart(draft, comparisons, ratios);
    add_ratio_table(draft, comparisons);
    return true;
}

void add_ratios(Draft *draft, const char *metric)
{
    int shown = 0;

    JSON_EACH (factor, draft->naming) {
        if (shown < MOST_FACTORS)
            shown += add_factor(draft, metric, factor->valuestring);
    }
}
