#include "report/chart/chart.h"

#include <math.h>

#include "report/chart/canvas.h"
#include "report/chart/lines.h"
#include "report/chart/rows.h"

#define SWATCH_WIDTH 18
#define KEY_GAP 14
#define KEY_HEIGHT 22
#define FILE_WIDTH 800
#define FILE_MARGIN 16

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

void row_add_span(ChartRow *row, Span span)
{
    g_array_append_val(row->spans, span);
}

void line_add_point(ChartLine *line, ChartPoint point)
{
    g_array_append_val(line->points, point);
}

static void draw_key(Canvas *canvas, const Chart *chart, int colour, double x, const char *label)
{
    double y = canvas->y + KEY_HEIGHT / 2.0;

    g_string_append_printf(canvas->out, "<g class=\"key\" data-key=\"%d\">", colour);
    draw_box(canvas, x, canvas->y, SWATCH_WIDTH + label_width(label, TEXT_PLAIN), KEY_HEIGHT,
             "#fff");
    if (chart->kind == CHART_LINES) {
        draw_line(canvas, x, y, x + 14, y, colour_code(colour));
        draw_marker(canvas, x + 7, y, colour);
    } else {
        draw_box(canvas, x, y - 6, 12, 12, colour_code(colour));
    }
    draw_text(canvas, x + SWATCH_WIDTH, y, TEXT_PLAIN, label);
    g_string_append(canvas->out, "</g>");
}

static void draw_legend(Canvas *canvas, const Chart *chart)
{
    double x = 0;

    for (int colour = 0; colour < CHART_COLOURS; colour++) {
        g_auto(GStrv) label = label_wrap(chart->legend[colour] ? chart->legend[colour] : "",
                                         TEXT_PLAIN, canvas->width - SWATCH_WIDTH, 1);
        if (!*label)
            continue;

        double width = SWATCH_WIDTH + label_width(*label, TEXT_PLAIN);
        if (x > 0 && x + width > canvas->width) {
            x = 0;
            canvas->y += KEY_HEIGHT;
        }
        draw_key(canvas, chart, colour, x, *label);
        x += width + KEY_GAP;
    }
    canvas->y += x > 0 ? KEY_HEIGHT + 4 : 0;
}

static void draw_body(Canvas *canvas, const Chart *chart)
{
    draw_legend(canvas, chart);
    (chart->kind == CHART_LINES ? draw_lines : draw_rows)(canvas, chart);
}

static void wrap_in_svg(GString *out, const Chart *chart, const Canvas *canvas, int margin)
{
    double width = canvas->width + 2 * margin, height = ceil(canvas->y) + 2 * margin + 2;

    g_string_append_printf(out,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"%d %d %.0f %.0f\" "
                           "width=\"%.0f\" height=\"%.0f\" font-size=\"%d\" fill=\"" INK "\" "
                           "font-family=\"system-ui, sans-serif\" role=\"group\" aria-label=\"",
                           -margin, -margin, width, height, width, height, FONT_SIZE);
    append_markup_text(out, chart->title, false);
    g_string_append(out, "\">\n");
    draw_box(&(Canvas){.out = out}, -margin, -margin, width, height, "#fff");
    g_string_append_printf(out, "%s</svg>\n", canvas->out->str);
}

void chart_draw(GString *out, const Chart *chart, int width)
{
    g_autoptr(GString) body = g_string_new(NULL);
    Canvas canvas = {body, width, 0};

    draw_body(&canvas, chart);
    wrap_in_svg(out, chart, &canvas, 0);
}

void chart_draw_file(GString *out, const Chart *chart)
{
    g_autoptr(GString) body = g_string_new(NULL);
    Canvas canvas = {body, FILE_WIDTH, 0};

    draw_paragraph(&canvas, TEXT_BOLD, 3, chart->title);
    canvas.y += 8;
    draw_body(&canvas, chart);
    if (chart->caption) {
        canvas.y += 8;
        draw_paragraph(&canvas, TEXT_FAINT, 6, chart->caption);
    }
    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    wrap_in_svg(out, chart, &canvas, FILE_MARGIN);
}
