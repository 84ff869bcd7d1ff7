#include "report/chart/chart.h"

#include <math.h>

static void row_clear(void *row)
{
    g_array_unref(((ChartRow *)row)->spans);
}

static void line_clear(void *line)
{
    g_array_unref(((ChartLine *)line)->points);
}

Chart *chart_new(ChartKind kind, const char *name, const char *title)
{
    Chart *chart = g_new(Chart, 1);

    *chart = (Chart){.name = name,
                     .title = title,
                     .kind = kind,
                     .reference = NAN,
                     .rows = g_array_new(false, false, sizeof(ChartRow)),
                     .lines = g_array_new(false, false, sizeof(ChartLine))};
    g_array_set_clear_func(chart->rows, row_clear);
    g_array_set_clear_func(chart->lines, line_clear);
    return chart;
}

void chart_free(Chart *chart)
{
    g_array_unref(chart->rows);
    g_array_unref(chart->lines);
    g_free(chart);
}

ChartRow *chart_add_row(Chart *chart, const char *label)
{
    ChartRow row = {.label = label,
                    .note = "",
                    .value = NAN,
                    .low = NAN,
                    .high = NAN,
                    .spans = g_array_new(false, false, sizeof(Span))};

    g_array_append_val(chart->rows, row);
    return &g_array_index(chart->rows, ChartRow, chart->rows->len - 1);
}

ChartLine *chart_add_line(Chart *chart, int colour, LineStyle style)
{
    ChartLine line = {colour, style, g_array_new(false, false, sizeof(ChartPoint))};

    g_array_append_val(chart->lines, line);
    return &g_array_index(chart->lines, ChartLine, chart->lines->len - 1);
}

bool chart_rescales(const Chart *chart)
{
    int keys = 0;

    for (int colour = 0; colour < CHART_COLOURS; colour++)
        keys += chart->legend[colour] != NULL;
    return keys > 1 && isnan(chart->reference) && chart->kind != CHART_FLAME &&
           (chart->kind != CHART_SPANS || chart->stacked);
}

void row_add_span(ChartRow *row, Span span)
{
    g_array_append_val(row->spans, span);
}

void line_add_point(ChartLine *line, ChartPoint point)
{
    g_array_append_val(line->points, point);
}
