#include "report/chart/flame.h"

#include <math.h>
#include <string.h>

#define ROW_HEIGHT 19
#define PADDING 3
#define FEWEST_LETTERS 3

const char *flame_colour(int colour)
{
    return colour == COLOUR_RED ? "#f4a07a" : colour == COLOUR_BLUE ? "#8ec6ea" : "#dde1e7";
}

static char *fitted_label(const char *tip, double room)
{
    g_autofree char *name = g_strndup(tip, strcspn(tip, "\n"));

    if (label_width(name, TEXT_PLAIN) <= room)
        return g_steal_pointer(&name);
    for (long letters = MIN(g_utf8_strlen(name, -1), (long)(room / 4)); letters >= FEWEST_LETTERS;
         letters--) {
        *g_utf8_offset_to_pointer(name, letters) = '\0';

        g_autofree char *cut = g_strconcat(name, "…", NULL);
        if (label_width(cut, TEXT_PLAIN) <= room)
            return g_steal_pointer(&cut);
    }
    return g_strdup("");
}

static void draw_frame(Canvas *canvas, const Span *span, double total)
{
    double x = span->from / total * canvas->width,
           width = (span->to - span->from) / total * canvas->width;
    g_autofree char *label = fitted_label(span->tip, width - 2 * PADDING);

    g_string_append_printf(canvas->out,
                           "<g class=\"frame\" data-series=\"%d\" data-span=\"%.6f %.6f\">",
                           span->colour, span->from / total, span->to / total);
    draw_tip(canvas, span->tip);
    draw_box(canvas, x, canvas->y, fmax(width - 1, width / 2), ROW_HEIGHT - 1,
             flame_colour(span->colour));
    draw_text(canvas, x + PADDING, canvas->y + ROW_HEIGHT / 2.0 - 0.5, TEXT_PLAIN, label);
    g_string_append(canvas->out, "</g>\n");
}

void draw_flame(Canvas *canvas, const Chart *chart)
{
    const GArray *roots = g_array_index(chart->rows, ChartRow, 0).spans;
    double total = g_array_index(roots, Span, roots->len - 1).to;

    for (guint depth = 0; depth < chart->rows->len; depth++, canvas->y += ROW_HEIGHT) {
        const GArray *spans = g_array_index(chart->rows, ChartRow, depth).spans;
        for (guint i = 0; i < spans->len; i++)
            draw_frame(canvas, &g_array_index(spans, Span, i), total);
    }
}
