#include "report/chart/svg.h"

#include <math.h>

#include "report/chart/flame.h"
#include "report/chart/lines.h"
#include "report/chart/rows.h"

#define SWATCH_WIDTH 18
#define KEY_GAP 14
#define KEY_HEIGHT 22
#define KEY_LINES 4
#define FILE_WIDTH 800
#define FILE_MARGIN 16

static void draw_key(Canvas *canvas, const Chart *chart, int colour, double x, double width,
                     GStrv lines)
{
    double y = canvas->y + KEY_HEIGHT / 2.0;

    g_string_append_printf(canvas->out, "<g class=\"key\" data-key=\"%d\">", colour);
    draw_box(canvas, x, canvas->y, width, KEY_HEIGHT + (g_strv_length(lines) - 1) * LINE_HEIGHT,
             "#fff");
    if (chart->kind == CHART_LINES) {
        draw_line(canvas, x, y, x + 14, y, colour_code(colour));
        draw_marker(canvas, x + 7, y, colour);
    } else {
        draw_box(canvas, x, y - 6, 12, 12,
                 (chart->kind == CHART_FLAME ? flame_colour : colour_code)(colour));
    }
    for (int i = 0; lines[i]; i++)
        draw_text(canvas, x + SWATCH_WIDTH, y + i * LINE_HEIGHT, TEXT_PLAIN, lines[i]);
    g_string_append(canvas->out, "</g>");
}

static void draw_legend(Canvas *canvas, const Chart *chart)
{
    double x = 0;

    for (int colour = 0; colour < CHART_COLOURS; colour++) {
        g_auto(GStrv) label = label_wrap(chart->legend[colour] ? chart->legend[colour] : "",
                                         TEXT_PLAIN, canvas->width - SWATCH_WIDTH, KEY_LINES);
        if (!*label)
            continue;

        /* One that wraps has the whole width to itself. */
        double width = label[1] ? canvas->width : SWATCH_WIDTH + label_width(*label, TEXT_PLAIN);
        if (x > 0 && x + width > canvas->width) {
            x = 0;
            canvas->y += KEY_HEIGHT;
        }
        draw_key(canvas, chart, colour, x, width, label);
        canvas->y += (g_strv_length(label) - 1) * LINE_HEIGHT;
        x += width + KEY_GAP;
    }
    canvas->y += x > 0 ? KEY_HEIGHT + 4 : 0;
}

static void draw_body(Canvas *canvas, const Chart *chart)
{
    draw_legend(canvas, chart);
    (chart->kind == CHART_LINES   ? draw_lines
     : chart->kind == CHART_FLAME ? draw_flame
                                  : draw_rows)(canvas, chart);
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
