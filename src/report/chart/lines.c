#include "report/chart/lines.h"

#include <math.h>

#include "report/chart/ruler.h"

#define PANEL_HEIGHT 150
#define PLOT_HEIGHT 280
#define MOST_MARKERS 40

static const ChartPoint *point_at(const ChartLine *line, guint index)
{
    return &g_array_index(line->points, ChartPoint, index);
}

static void fit_rulers(const Chart *chart, Ruler *x, Ruler *y)
{
    for (guint l = 0; l < chart->lines->len; l++) {
        const ChartLine *line = &g_array_index(chart->lines, ChartLine, l);
        for (guint i = 0; i < line->points->len; i++) {
            ruler_include(x, point_at(line, i)->x);
            ruler_include(y, point_at(line, i)->y);
        }
    }
    ruler_pad(x);
    ruler_pad(y);
}

/* A missing value leaves a gap. */
static void draw_path(Canvas *canvas, const ChartLine *line, const Ruler *x, const Ruler *y)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    bool joined = false;

    g_string_append(canvas->out, "<path class=\"line\" d=\"");
    for (guint i = 0; i < line->points->len; i++) {
        const ChartPoint *point = point_at(line, i);
        if (isfinite(point->y))
            g_string_append_printf(canvas->out, "%c%.1f %.1f%s", joined ? 'L' : 'M',
                                   ruler_place(x, point->x), ruler_place(y, point->y),
                                   joined ? "" : "h0");
        joined = isfinite(point->y);
        if (joined)
            g_array_append_val(values, point->y);
    }
    g_string_append_c(canvas->out, '"');
    append_values(canvas, y, (const double *)(void *)values->data, values->len);
    g_string_append_printf(
        canvas->out,
        " fill=\"none\" stroke=\"%s\" stroke-linejoin=\"round\" stroke-linecap=\"round\" %s/>",
        colour_code(line->colour),
        line->style == LINE_FITTED ? "stroke-dasharray=\"4 5\"" : "stroke-width=\"1.8\"");
}

static void draw_points(Canvas *canvas, const ChartLine *line, const Ruler *x, const Ruler *y)
{
    bool marked = line->style == LINE_POINTS || line->points->len <= MOST_MARKERS;

    for (guint i = 0; i < line->points->len; i++) {
        const ChartPoint *point = point_at(line, i);
        double left = ruler_place(x, point->x), top = ruler_place(y, point->y);
        if (!isfinite(point->y))
            continue;
        if (point->low < point->high)
            draw_interval(canvas, y, true, left, point->low, point->high,
                          colour_code(line->colour));
        if (marked)
            draw_marker(canvas, left, top, line->colour);
        g_string_append_printf(canvas->out,
                               "<circle class=\"point\" cx=\"%.1f\" cy=\"%.1f\" r=\"5\" "
                               "opacity=\"0\"",
                               left, top);
        append_values(canvas, y, &point->y, 1);
        g_string_append_c(canvas->out, '>');
        draw_tip(canvas, point->tip);
        g_string_append(canvas->out, "</circle>");
    }
}

/* The title lies flat above the axis, where it reads without turning the head. Places `x` too. */
static void draw_left_axis(Canvas *canvas, Ruler *x, Ruler *y, double height)
{
    g_autofree char *title = ruler_title(y);

    g_string_append(canvas->out, "<g class=\"axis\">");
    draw_paragraph(canvas, TEXT_FAINT, 3, title);
    y->to = canvas->y + 10;
    y->from = canvas->y = y->to + height;

    g_autoptr(GArray) ticks = ruler_ticks(y, true);
    x->from = 0;
    x->to = canvas->width - 6;
    for (guint i = 0; i < ticks->len; i++)
        x->from = fmax(x->from, label_width(g_array_index(ticks, Tick, i).label, 0) + 10);
    for (guint i = 0; i < ticks->len; i++) {
        const Tick *tick = &g_array_index(ticks, Tick, i);
        draw_line(canvas, x->from, tick->at, x->to, tick->at, GRID_INK);
        draw_text(canvas, x->from - 8, fmin(tick->at, y->from - 3), TEXT_END | TEXT_FAINT,
                  tick->label);
    }
    g_string_append(canvas->out, "</g>");
}

void draw_lines(Canvas *canvas, const Chart *chart)
{
    Ruler x = ruler_new(chart->x), y = ruler_new(chart->y);

    fit_rulers(chart, &x, &y);
    draw_left_axis(canvas, &x, &y, canvas->width < CHART_MEDIUM ? PANEL_HEIGHT : PLOT_HEIGHT);
    y.live = chart_rescales(chart);
    draw_scale(canvas, &y, true);
    draw_bottom_axis(canvas, &x, y.to);
    for (guint l = 0; l < chart->lines->len; l++) {
        const ChartLine *line = &g_array_index(chart->lines, ChartLine, l);
        g_string_append_printf(canvas->out, "<g data-series=\"%d\">", line->colour);
        if (line->style != LINE_POINTS)
            draw_path(canvas, line, &x, &y);
        if (line->style != LINE_FITTED)
            draw_points(canvas, line, &x, &y);
        g_string_append(canvas->out, "</g>\n");
    }
}
