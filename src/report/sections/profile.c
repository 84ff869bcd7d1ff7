#include "report/sections/profile.h"

#include <math.h>

#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"

#define LONGEST_NAME 160

static const char *signed_seconds(Composer *c, double seconds)
{
    return words(c, "%c%s", seconds < 0 ? '-' : '+', quantity_of(c, fabs(seconds), "s"));
}

static const char *frame_tip(Composer *c, const FlameFrame *frame, const char *name, bool compared)
{
    const char *after = quantity_of(c, frame->candidate, "s");

    return words(c, "%s\n%s, with what it calls%s", name,
                 compared ? words(c, "%s → %s", quantity_of(c, frame->baseline, "s"), after)
                          : after,
                 frame->change ? words(c, "\n%s in itself", signed_seconds(c, frame->change)) : "");
}

static void add_frames(Composer *c, Chart *chart, const FlameGraph *graph)
{
    /* Where the next frame of each depth starts. */
    g_autoptr(GArray) starts = g_array_set_size(g_array_new(false, true, sizeof(double)), 1);

    LIST_EACH (const FlameFrame, frame, graph->frames) {
        double from = g_array_index(starts, double, frame->depth),
               to = from + (frame->baseline + frame->candidate) / 2;
        int colour = frame->change > 0 ? COLOUR_RED : frame->change < 0 ? COLOUR_BLUE : COLOUR_GREY;
        const char *name = clip_to(c, frame->name, LONGEST_NAME);
        g_array_index(starts, double, frame->depth) = to;
        g_array_append_val(g_array_set_size(starts, (guint)frame->depth + 1), from);
        if (chart->rows->len <= (guint)frame->depth)
            chart_add_row(chart, NULL);
        row_add_span(&g_array_index(chart->rows, ChartRow, frame->depth),
                     (Span){from, to, colour, frame_tip(c, frame, name, graph->baseline)});
        if (graph->baseline)
            chart->legend[colour] = frame->change > 0   ? "takes longer"
                                    : frame->change < 0 ? "takes less time"
                                                        : "no change shown in its own time";
    }
}

static void add_function_table(Composer *c, const Comparison *comparison, const char *baseline,
                               const char *candidate)
{
    g_autofree char *confidence = format_confidence(comparison->confidence);

    add_text(c, BLOCK_FOLD, "Table of each function's own time");

    TextTable *table = add_table(c, NO_LIMIT);
    add_column(table, "function", COLUMN_TEXT);
    add_columns(table, WORDS(baseline, candidate, "difference", "interval"), COLUMN_NUMERIC);
    add_column(table, "change", COLUMN_TEXT);
    LIST_EACH (const FunctionDifference, function, comparison->functions) {
        Interval difference = function->time.difference;
        add_cell(table, clip_to(c, function->time.name, LONGEST_NAME));
        add_quantity(c, table, function->time.baseline, "s");
        add_quantity(c, table, function->time.candidate, "s");
        add_number(table, signed_seconds(c, difference.value), difference.value);
        add_number(table, keep(c, format_range(difference.low, difference.high, "s")),
                   difference.low);
        add_cell(table, function->shown ? "shown" : "not shown");
    }
    add_text(c, BLOCK_REMARK, "The intervals hold all together with %s confidence.", confidence);
    end_fold(c);
}

void compose_profile(Composer *c)
{
    const FlameGraph *graph = c->findings->flame_graph;

    if (!graph)
        return;

    const char *candidate = variant_label(c, variant_called(c, graph->candidate)),
               *baseline =
                   graph->baseline ? variant_label(c, variant_called(c, graph->baseline)) : NULL;
    add_text(c, BLOCK_HEADING, "Profile");

    Chart *chart = document_add_chart(
        c->document, CHART_FLAME, "flame",
        baseline ? words(c, "CPU time by function: %s against %s", candidate, baseline)
                 : words(c, "CPU time by function: %s", candidate));
    chart->caption =
        words(c,
              "Each function is drawn below its caller. Its width is its CPU time in a whole run, "
              "with what it calls%s.",
              baseline ? ", as the mean of the two variants" : "");
    add_frames(c, chart, graph);
    LIST_EACH (const Comparison, comparison, c->findings->comparisons) {
        if (comparison->functions && text_equal(comparison->baseline, graph->baseline) &&
            text_equal(comparison->candidate, graph->candidate)) {
            add_function_table(c, comparison, baseline, candidate);
            return;
        }
    }
}
