#include "report/page/parts.h"

#include <math.h>

#include "base/text.h"
#include "report/page/draft.h"
#include "report/page/names.h"
#include "report/quantity.h"

#define MOST_COLUMNS 12

static const char *seconds_text(Draft *draft, double seconds)
{
    return keep(draft, format_quantity(seconds, "s"));
}

static void add_side_by_side_row(Draft *draft, Sheet *sheet, const cJSON *row, const cJSON *units)
{
    int count = 0;

    add_name_cells(draft, sheet, variant_called(draft, json_text(row, "variant")));
    JSON_EACH (column, units) {
        double mean = json_number(json_get(row, "means"), column->string),
               change = json_number(json_get(row, "percent"), column->string);
        const char *text = name_of(draft, keep(draft, format_quantity(mean, column->valuestring)));
        if (count++ < MOST_COLUMNS)
            sheet_add_number(
                sheet, isnan(change) ? text : words(draft, "%s (%+.1f%%)", text, change), mean);
    }
}

void add_side_by_side(Draft *draft)
{
    const cJSON *table = json_get(draft->findings, "side_by_side"), *rows = json_get(table, "rows");
    int count = 0;

    if (!json_first(rows))
        return;
    document_add(draft->document, BLOCK_HEADING, "Side by side");
    document_add(draft->document, BLOCK_REMARK,
                 "Means, and in brackets the change from the baseline, which has no interval.");

    Sheet *sheet = document_add_sheet(draft->document);
    add_name_columns(draft, sheet);
    JSON_EACH (column, json_get(table, "units")) {
        if (count++ < MOST_COLUMNS)
            sheet_add_column(sheet, name_of(draft, column->string), true);
    }
    JSON_EACH (row, rows) {
        if (!sheet_is_full(sheet))
            add_side_by_side_row(draft, sheet, row, json_get(table, "units"));
    }
    note_rows_left_out(draft, sheet, (guint)json_length(rows));
}

static const char *part_tip(Draft *draft, const cJSON *row, const char *part, double seconds)
{
    return words(draft, "%s\n%s: %s, %.0f%% of %s",
                 variant_label(draft, variant_called(draft, json_text(row, "variant"))), part,
                 seconds_text(draft, seconds), 100 * seconds / json_number(row, "total"),
                 seconds_text(draft, json_number(row, "total")));
}

static void stack_part(Draft *draft, Chart *chart, const cJSON *row, const char *part,
                       double seconds, int colour)
{
    ChartRow *bar = &g_array_index(chart->rows, ChartRow, chart->rows->len - 1);
    double from = bar->spans->len ? g_array_index(bar->spans, Span, bar->spans->len - 1).to : 0;

    if (seconds <= 0)
        return;
    chart->legend[colour] = part;
    row_add_span(bar, (Span){from, from + seconds, colour, part_tip(draft, row, part, seconds)});
}

static const cJSON *row_of(const cJSON *breakdown, const cJSON *variant)
{
    JSON_EACH (row, json_get(breakdown, "rows")) {
        if (text_equal(json_text(row, "variant"), json_text(variant, "name")))
            return row;
    }
    return NULL;
}

static void add_stacks(Draft *draft, Chart *chart, const cJSON *breakdown, const GPtrArray *group)
{
    const char *heading = group_label(draft, group);

    for (guint i = 0; i < group->len; i++) {
        const cJSON *row = row_of(breakdown, group->pdata[i]);
        int colour = 0;
        if (!row)
            continue;

        ChartRow *bar = chart_add_row(chart, member_label(draft, group->pdata[i]));
        bar->heading = g_steal_pointer(&heading);
        bar->note = seconds_text(draft, json_number(row, "total"));
        JSON_EACH (time, json_get(row, "times"))
            stack_part(draft, chart, row, name_of(draft, time->string), json_value(time), colour++);
        stack_part(draft, chart, row, "all others", json_number(row, "other"), COLOUR_GREY);
    }
}

/* A bar for each variant. */
static void add_part_bars(Draft *draft, Chart *chart, const cJSON *rows, const char *part)
{
    const char *name = name_of(draft, part);
    bool alone = json_length(rows) == 1;
    int colour = 0;

    JSON_EACH (row, rows) {
        const char *label = variant_label(draft, variant_called(draft, json_text(row, "variant")));
        ChartRow *bar = chart_add_row(chart, alone ? name : label);
        bar->heading = alone || colour ? NULL : name;
        bar->value = json_number(json_get(row, "times"), part);
        bar->note = seconds_text(draft, bar->value);
        bar->tip = part_tip(draft, row, name, bar->value);
        bar->colour = colour++;
        chart->legend[bar->colour] = alone ? NULL : label;
    }
}

static void add_breakdown_table(Draft *draft, const cJSON *breakdown, const char *noun)
{
    document_add(draft->document, BLOCK_FOLD, words(draft, "Table of time by %s", noun));

    Sheet *sheet = document_add_sheet(draft->document);
    add_name_columns(draft, sheet);
    JSON_EACH (part, json_get(breakdown, "parts"))
        sheet_add_column(sheet, name_of(draft, part->valuestring), true);
    sheet_add_column(sheet, "all others", true);
    JSON_EACH (row, json_get(breakdown, "rows")) {
        add_name_cells(draft, sheet, variant_called(draft, json_text(row, "variant")));
        JSON_EACH (time, json_get(row, "times"))
            add_quantity_cell(draft, sheet, json_value(time), "s");
        add_quantity_cell(draft, sheet, json_number(row, "other"), "s");
    }
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}

static void add_breakdown(Draft *draft, const cJSON *breakdown)
{
    const char *kind = json_text(breakdown, "kind");
    const char *noun = text_equal(kind, "call")     ? "OpenCL call"
                       : text_equal(kind, "kernel") ? "kernel, on the device"
                                                    : name_of(draft, kind);
    const cJSON *rows = json_get(breakdown, "rows");
    bool stacked = json_yes(breakdown, "stacked");
    double unnamed = 0;
    Chart *chart = document_add_chart(draft->document, stacked ? CHART_SPANS : CHART_BARS,
                                      words(draft, "%ss", kind), words(draft, "Time by %s", noun));

    chart->x = (Axis){.name = "mean time", .unit = "s"};
    if (json_length(rows) == 1 && draft->variants->len > 1)
        chart->title = words(
            draft, "%s, in %s", chart->title,
            variant_label(draft, variant_called(draft, json_text(json_first(rows), "variant"))));
    for (guint g = 0; stacked && g < draft->groups->len; g++)
        add_stacks(draft, chart, breakdown, draft->groups->pdata[g]);
    JSON_EACH (part, stacked ? NULL : json_get(breakdown, "parts"))
        add_part_bars(draft, chart, rows, part->valuestring);
    JSON_EACH (row, stacked ? NULL : rows)
        unnamed = fmax(unnamed, 100 * json_number(row, "other") / json_number(row, "total"));
    if (unnamed >= 1)
        chart->caption =
            words(draft, "These are the slowest; the others add up to %s%.0f%% of the time.",
                  json_length(rows) > 1 ? "at most " : "", unnamed);
    add_breakdown_table(draft, breakdown, noun);
}

void add_breakdown_charts(Draft *draft)
{
    const cJSON *breakdowns = json_get(draft->findings, "breakdowns");

    if (json_first(breakdowns))
        document_add(draft->document, BLOCK_HEADING, "Where the time goes");
    JSON_EACH (breakdown, breakdowns)
        add_breakdown(draft, breakdown);
}

static void add_lane(Draft *draft, Chart *chart, const cJSON *lane)
{
    static const char *const meanings[] = {"call on the host", "call that waits for the device",
                                           "work on the device"};
    const char *kind = json_text(lane, "kind"), *name = name_of(draft, json_text(lane, "name"));
    int colour = text_equal(kind, "host") ? 0 : text_equal(kind, "wait") ? 1 : 2;
    ChartRow *row = chart_add_row(chart, name);

    chart->legend[colour] = meanings[colour];
    row->note = seconds_text(draft, json_number(lane, "busy"));
    JSON_EACH (span, json_get(lane, "spans")) {
        const char *tip = words(draft, "%s × %.0f\n%s, from %s", name, json_number(span, "count"),
                                seconds_text(draft, json_number(span, "busy")),
                                seconds_text(draft, json_number(span, "from")));
        row_add_span(row, (Span){json_number(span, "from"), json_number(span, "to"), colour, tip});
    }
}

static void add_timeline(Draft *draft, const cJSON *timeline)
{
    const char *label = variant_label(draft, variant_called(draft, json_text(timeline, "variant")));

    if (json_get(timeline, "error"))
        document_add(draft->document, BLOCK_CAUTION,
                     words(draft, "The trace of %s cannot be read: %s", label,
                           json_text(timeline, "error")));
    if (!json_first(json_get(timeline, "lanes")))
        return;

    Chart *chart = document_add_chart(draft->document, CHART_SPANS, "timeline",
                                      words(draft, "One run of %s", label));
    chart->x = (Axis){.name = "time since the first OpenCL call", .unit = "s"};
    chart->caption = words(draft,
                           "Round %d, the run nearest the median. Calls that start close together "
                           "are drawn as one; the figures are each row's total.",
                           json_int(timeline, "round", 0));
    JSON_EACH (lane, json_get(timeline, "lanes"))
        add_lane(draft, chart, lane);

    document_add(draft->document, BLOCK_FOLD, words(draft, "Totals of that run of %s", label));

    Sheet *sheet = document_add_sheet(draft->document);
    JSON_EACH (lane, json_get(timeline, "lanes")) {
        sheet_add_text(sheet, name_of(draft, json_text(lane, "name")));
        add_quantity_cell(draft, sheet, json_number(lane, "busy"), "s");
    }
    document_add(draft->document, BLOCK_FOLD_END, NULL);
}

void add_timeline_charts(Draft *draft)
{
    const cJSON *timelines = json_get(draft->findings, "timelines");

    if (json_first(timelines))
        document_add(draft->document, BLOCK_HEADING, "Timeline");
    JSON_EACH (timeline, timelines)
        add_timeline(draft, timeline);
}
