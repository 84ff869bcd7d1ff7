#include "report/page/search.h"

#include <math.h>

#include "base/text.h"
#include "report/page/draft.h"
#include "report/page/names.h"
#include "report/quantity.h"
#include "report/search_phrases.h"

#define LONGEST_LABEL 400
#define LONGEST_HEADLINE 500
#define MOST_POINTS_DRAWN 400
/* Beyond this ratio of the slowest to the fastest, a plain axis would flatten the front. */
#define WIDEST_PLAIN_AXIS 4
#define COLOUR_ORANGE 1

static const char *label_of(Draft *draft, const cJSON *entrant)
{
    return document_clip(draft->document, entrant_label(entrant), LONGEST_LABEL);
}

static const char *against_text(Draft *draft, const cJSON *pareto, const cJSON *point)
{
    return name_of(draft, keep(draft, format_front_value(json_number(point, "against"),
                                                         json_text(pareto, "against_unit"))));
}

static ChartPoint point_of(Draft *draft, const cJSON *pareto, const cJSON *point)
{
    double value = json_number(point, "value");

    return (ChartPoint){json_number(point, "against"), value, NAN, NAN,
                        words(draft, "%s\n%s, %s", label_of(draft, point),
                              against_text(draft, pareto, point),
                              quantity_of(draft, value, json_text(pareto, "metric")))};
}

/* Points are in order along the x axis, so taking every few keeps the cloud's shape. */
static void add_series(Draft *draft, Chart *chart, int colour, const char *legend, const char *key,
                       bool wanted)
{
    const cJSON *pareto = json_get(draft->findings, "pareto");
    g_autoptr(GPtrArray) points = g_ptr_array_new();

    JSON_EACH (point, json_get(pareto, "points")) {
        if (json_yes(point, key) == wanted)
            g_ptr_array_add(points, point);
    }
    if (!points->len)
        return;

    ChartLine *line =
        chart_add_line(chart, colour, colour == COLOUR_BLUE ? LINE_JOINED : LINE_POINTS);
    guint count = MIN(points->len, MOST_POINTS_DRAWN);
    chart->legend[colour] =
        count < points->len ? words(draft, "%s (%u of %u)", legend, count, points->len) : legend;
    for (guint i = 0; i < count; i++)
        line_add_point(line,
                       point_of(draft, pareto,
                                points->pdata[(gsize)i * (points->len - 1) / MAX(count - 1, 1)]));
}

static Axis axis_of(Draft *draft, const cJSON *pareto, const char *name, const char *unit,
                    const char *key)
{
    double least = INFINITY, most = -INFINITY;

    JSON_EACH (point, json_get(pareto, "points")) {
        least = fmin(least, json_number(point, key));
        most = fmax(most, json_number(point, key));
    }
    return (Axis){.name = name_of(draft, json_text(pareto, name)),
                  .unit = name_of(draft, json_text(pareto, unit)),
                  .log = least > 0 && most / least > WIDEST_PLAIN_AXIS};
}

static void add_front_sheet(Draft *draft, const cJSON *pareto)
{
    Sheet *sheet = document_add_sheet(draft->document);
    guint total = 0;

    sheet_add_column(sheet, "on the front", false);
    sheet_add_column(sheet, name_of(draft, json_text(pareto, "against")), true);
    sheet_add_column(sheet, name_of(draft, json_text(pareto, "metric")), true);
    JSON_EACH (point, json_get(pareto, "points")) {
        total += json_yes(point, "on_front");
        if (!json_yes(point, "on_front") || sheet_is_full(sheet))
            continue;
        sheet_add_text(sheet, label_of(draft, point));
        sheet_add_number(sheet, against_text(draft, pareto, point), json_number(point, "against"));
        add_quantity_cell(draft, sheet, json_number(point, "value"), json_text(pareto, "unit"));
    }
    note_rows_left_out(draft, sheet, total);
}

static void add_front(Draft *draft, const cJSON *pareto)
{
    Axis x = axis_of(draft, pareto, "against", "against_unit", "against"),
         y = axis_of(draft, pareto, "metric", "unit", "value");
    Chart *chart = document_add_chart(draft->document, CHART_LINES, "pareto",
                                      words(draft, "%s against %s", y.name, x.name));

    chart->x = x;
    chart->y = y;
    chart->caption = "Nothing beats a point of the front on both counts. Its lead is partly luck.";
    add_series(draft, chart, COLOUR_GREY, "others", "on_front", false);
    add_series(draft, chart, COLOUR_BLUE, "Pareto front", "on_front", true);
    add_series(draft, chart, COLOUR_ORANGE, "baseline", "baseline", true);
    document_add(draft->document, BLOCK_PARAGRAPH, phrase_selection_bias(draft->findings));
    add_front_sheet(draft, pareto);
}

static void add_samples(Draft *draft, const cJSON *search)
{
    const cJSON *samples = json_get(search, "samples");

    document_add(draft->document, BLOCK_FOLD, "All that were tried");
    document_add(draft->document, BLOCK_REMARK, phrase_selection_bias(draft->findings));

    Sheet *sheet = document_add_sheet(draft->document);
    sheet_add_column(sheet, "variant", false);
    sheet_add_column(sheet, name_of(draft, json_text(search, "metric")), true);
    sheet_add_column(sheet, "left out because", false);
    JSON_EACH (sample, samples) {
        if (sheet_is_full(sheet))
            break;

        g_autofree char *cause =
            json_get(sample, "discarded") ? phrase_cause(json_text(sample, "reason")) : NULL;
        sheet_add_text(sheet, label_of(draft, sample));
        add_quantity_cell(draft, sheet, json_number(sample, "value"), json_text(search, "unit"));
        sheet_add_text(sheet, cause ? document_clip(draft->document, cause, LONGEST_LABEL) : "");
    }
    note_rows_left_out(draft, sheet, json_length(samples));
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}

static void add_story(Draft *draft, const cJSON *search)
{
    GString *text = g_string_new(keep(draft, phrase_search_effort(search)));
    g_autofree char *reduction = phrase_reduction(search);

    JSON_EACH (kind, json_get(search, "discarded"))
        g_string_append_printf(text, " %s%d %s%s", kind->prev->next ? "" : "Of those, ",
                               kind->valueint, phrase_discard(kind->string),
                               kind->next ? "," : ".");
    document_add(draft->document, BLOCK_HEADING, "How the winner was chosen");
    document_add(draft->document, BLOCK_PARAGRAPH, keep(draft, g_string_free(text, false)));
    if (reduction)
        document_add(draft->document, BLOCK_PARAGRAPH,
                     document_clip(draft->document, reduction, 2 * LONGEST_HEADLINE));
}

void add_search_finding(Draft *draft)
{
    const cJSON *search = json_get(draft->findings, "search");
    g_autofree char *outcome = search ? phrase_search_outcome(draft->findings) : NULL;

    if (outcome)
        draft->document->headline = document_clip(draft->document, outcome, LONGEST_HEADLINE);
    if (json_first(json_get(search, "confirmations")))
        document_add(draft->document, BLOCK_PARAGRAPH,
                     "That comes from fresh rounds, run after the winner was chosen. So do all the "
                     "figures down to “How the winner was chosen”.");
}

void add_search_sections(Draft *draft)
{
    const cJSON *search = json_get(draft->findings, "search"),
                *pareto = json_get(draft->findings, "pareto");
    bool has_front = json_first(json_get(pareto, "points"));

    if (search)
        add_story(draft, search);
    else if (has_front)
        document_add(draft->document, BLOCK_HEADING, "Pareto front");
    if (has_front)
        add_front(draft, pareto);
    if (json_first(json_get(search, "samples")))
        add_samples(draft, search);
}
