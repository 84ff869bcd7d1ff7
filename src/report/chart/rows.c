#include "report/chart/rows.h"

#include <math.h>

#include "report/chart/ruler.h"

#define MARK_HEIGHT 16
#define ROW_GAP 8
#define GROUP_GAP 6
#define COLUMN_GAP 12
#define LABEL_LINES 3
#define SHADE "#dde5f0"
#define LABEL_SHARE 0.42
#define NOTE_SHARE 0.5
/* Two runs can give an interval so wide that it would squeeze every value into a corner. */
#define INTERVAL_REACH 2

typedef struct {
    const Chart *chart;
    Ruler ruler;
    double label_width, note_width;
    bool labels_above; /* where there is no room beside the marks */
} Layout;

static const ChartRow *row_at(const Chart *chart, guint index)
{
    return &g_array_index(chart->rows, ChartRow, index);
}

static Ruler fit_ruler(const Chart *chart)
{
    Ruler ruler = ruler_new(chart->x);

    ruler_include(&ruler, chart->kind == CHART_DOTS ? NAN : 0);
    ruler_include(&ruler, chart->reference * (1 - chart->margin));
    ruler_include(&ruler, chart->reference * (1 + chart->margin));
    for (guint i = 0; i < chart->rows->len; i++) {
        const ChartRow *row = row_at(chart, i);
        ruler_include(&ruler, row->value);
        JSON_EACH (sample, row->samples)
            ruler_include(&ruler, json_value(sample));
        for (guint s = 0; s < row->spans->len; s++)
            ruler_include(&ruler, g_array_index(row->spans, Span, s).to);
    }

    double least = ruler.low * (ruler.low > 0 ? 1.0 / INTERVAL_REACH : INTERVAL_REACH);
    double most = ruler.high * (ruler.high > 0 ? INTERVAL_REACH : 1.0 / INTERVAL_REACH);
    for (guint i = 0; i < chart->rows->len; i++) {
        ruler_include(&ruler, MAX(least, row_at(chart, i)->low));
        ruler_include(&ruler, MIN(most, row_at(chart, i)->high));
    }
    ruler_pad(&ruler);
    ruler.live = chart_rescales(chart);
    return ruler;
}

bool rows_leave_axis(const Chart *chart)
{
    Ruler ruler = fit_ruler(chart);

    for (guint i = 0; i < chart->rows->len; i++) {
        if (row_at(chart, i)->low < ruler.low || row_at(chart, i)->high > ruler.high)
            return true;
    }
    return false;
}

static Layout lay_out(const Chart *chart, double width)
{
    Layout layout = {.chart = chart, .ruler = fit_ruler(chart)};

    for (guint i = 0; i < chart->rows->len; i++) {
        layout.label_width = fmax(layout.label_width, label_width(row_at(chart, i)->label, 0));
        layout.note_width = fmax(layout.note_width, label_width(row_at(chart, i)->note, 0));
    }
    layout.note_width = fmin(layout.note_width, width * NOTE_SHARE);
    layout.labels_above = width < CHART_MEDIUM &&
                          (chart->panel || layout.label_width + layout.note_width > width / 3);
    if (layout.labels_above) {
        layout.label_width = width - layout.note_width - COLUMN_GAP;
        layout.ruler.from = 1;
        layout.ruler.to = width - 1;
    } else {
        layout.label_width = fmin(layout.label_width, width * LABEL_SHARE);
        layout.ruler.from = layout.label_width + COLUMN_GAP;
        layout.ruler.to = width - layout.note_width - COLUMN_GAP;
    }
    return layout;
}

static void draw_samples(Canvas *canvas, const Ruler *ruler, const ChartRow *row, double y)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));

    if (!json_first(row->samples))
        return;
    /* Each is a round-capped stroke of no length, moved up or down so that equal values show. */
    g_string_append(canvas->out, "<path class=\"samples\" d=\"");
    JSON_EACH (sample, row->samples) {
        double value = json_value(sample);
        g_string_append_printf(canvas->out, "M%.1f %.0fh0", ruler_place(ruler, value),
                               y + values->len * 7 % 11 - 5);
        g_array_append_val(values, value);
    }
    g_string_append_c(canvas->out, '"');
    append_values(canvas, ruler, &g_array_index(values, double, 0), values->len);
    g_string_append(canvas->out, " stroke=\"" INK "\" stroke-opacity=\".5\" stroke-width=\"3.5\" "
                                 "stroke-linecap=\"round\"/>");
}

static void draw_stretch(Canvas *canvas, const Ruler *ruler, Span span, double gap, double y)
{
    double from = ruler_place(ruler, span.from), to = ruler_place(ruler, span.to);

    g_string_append_printf(
        canvas->out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" fill=\"%s\"", from,
        y - MARK_HEIGHT / 2.0, fmax(to - from - gap, 1), MARK_HEIGHT, colour_code(span.colour));
    append_values(canvas, ruler, (const double[]){span.from, span.to}, 2);
    g_string_append(canvas->out, "/>");
}

static void open_series(Canvas *canvas, const ChartRow *row, int colour)
{
    g_string_append_printf(canvas->out, "<g data-series=\"%d\"%s>", colour,
                           row->faded ? " opacity=\".35\"" : "");
}

static void draw_spans(Canvas *canvas, const Ruler *ruler, const ChartRow *row, double y)
{
    for (guint i = 0; i < row->spans->len; i++) {
        const Span *span = &g_array_index(row->spans, Span, i);
        open_series(canvas, row, span->colour);
        draw_tip(canvas, span->tip);
        draw_stretch(canvas, ruler, *span, 0.5, y);
        g_string_append(canvas->out, "</g>");
    }
}

static void draw_value(Canvas *canvas, const Layout *layout, const ChartRow *row, double y)
{
    const Ruler *ruler = &layout->ruler;
    const char *colour = colour_code(row->colour);

    if (!ruler_holds(ruler, row->value))
        return;
    open_series(canvas, row, row->colour);
    if (layout->chart->kind == CHART_BARS) {
        g_string_append(canvas->out, "<g class=\"bar\" fill-opacity=\".75\">");
        draw_stretch(
            canvas, ruler,
            (Span){.from = fmin(row->value, 0), .to = fmax(row->value, 0), .colour = row->colour},
            0, y);
        g_string_append(canvas->out, "</g>");
    }
    draw_samples(canvas, ruler, row, y);
    if (layout->chart->kind == CHART_DOTS) {
        g_string_append_printf(
            canvas->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4.5\" fill=\"%s\" stroke=\"#fff\"",
            ruler_place(ruler, row->value), y, colour);
        append_values(canvas, ruler, &row->value, 1);
        g_string_append(canvas->out, "/>");
    }
    draw_interval(canvas, ruler, false, y, row->low, row->high,
                  layout->chart->kind == CHART_BARS ? INK : colour);
    g_string_append(canvas->out, "</g>");
}

static void draw_shade(Canvas *canvas, const Layout *layout, double top, double height)
{
    Span shaded = layout->chart->shaded;
    double from = ruler_place(&layout->ruler, shaded.from),
           to = ruler_place(&layout->ruler, shaded.to);

    if (!(shaded.from < shaded.to))
        return;
    /* The outline keeps a brief stretch in sight. */
    g_string_append(canvas->out, "<g class=\"shade\">");
    draw_box(canvas, from, top, to - from, height, SHADE);
    draw_line(canvas, from, top, from, top + height, INK);
    draw_line(canvas, to, top, to, top + height, INK);
    g_string_append(canvas->out, "</g>");
}

static void draw_reference(Canvas *canvas, const Layout *layout, double top, double height)
{
    const Chart *chart = layout->chart;
    double from = ruler_place(&layout->ruler, chart->reference * (1 - chart->margin)),
           to = ruler_place(&layout->ruler, chart->reference * (1 + chart->margin)),
           x = ruler_place(&layout->ruler, chart->reference);

    if (isnan(chart->reference))
        return;
    draw_box(canvas, from, top, to - from, height, GRID_INK);
    draw_line(canvas, x, top, x, top + height, FAINT_INK);
}

/* With labels above, the grid is drawn row by row, so that it never crosses text. */
static void draw_row(Canvas *canvas, const Layout *layout, const GArray *ticks, const ChartRow *row)
{
    double room =
        layout->label_width +
        (layout->labels_above ? fmax(layout->note_width - label_width(row->note, 0), 0) : 0);
    g_auto(GStrv) lines = label_wrap(row->label, TEXT_PLAIN, room, LABEL_LINES);
    g_auto(GStrv) note = label_wrap(row->note, TEXT_PLAIN, layout->note_width, 1);
    double text_height = MAX(g_strv_length(lines), 1) * LINE_HEIGHT, top = canvas->y;
    double height = text_height + ROW_GAP + (layout->labels_above ? MARK_HEIGHT + 2 : 0);
    double band_top = layout->labels_above ? top + text_height + ROW_GAP / 2.0 : top;
    double band = top + height - band_top, y = top + (ROW_GAP + LINE_HEIGHT) / 2.0;

    g_string_append(canvas->out, layout->chart->stacked ? "<g class=\"row\" data-stack=\"\">"
                                                        : "<g class=\"row\">");
    draw_tip(canvas, row->tip);
    draw_box(canvas, 0, top, canvas->width, height, "#fff"); /* for the pointer to rest on */
    draw_shade(canvas, layout, band_top, band);
    g_string_append(canvas->out, "<path class=\"grid\" d=\"");
    for (guint i = 0; i < ticks->len; i++)
        g_string_append_printf(canvas->out, "M%.1f %.1fv%.1f", g_array_index(ticks, Tick, i).at,
                               band_top, band);
    g_string_append(canvas->out, "\" stroke=\"" GRID_INK "\"/>");
    if (layout->labels_above && layout->chart->kind != CHART_BARS)
        draw_line(canvas, 0, band_top + band / 2, canvas->width, band_top + band / 2, GRID_INK);
    draw_reference(canvas, layout, band_top, band);
    for (int i = 0; lines[i]; i++)
        draw_text(canvas, 0, y + i * LINE_HEIGHT, TEXT_PLAIN, lines[i]);
    if (*note)
        draw_text(canvas, canvas->width, layout->labels_above ? y : top + height / 2, TEXT_END,
                  *note);
    draw_spans(canvas, &layout->ruler, row, band_top + band / 2);
    draw_value(canvas, layout, row, band_top + band / 2);
    g_string_append(canvas->out, "</g>\n");
    canvas->y += height;
}

void draw_rows(Canvas *canvas, const Chart *chart)
{
    Layout layout = lay_out(chart, canvas->width);
    g_autoptr(GArray) ticks = ruler_ticks(&layout.ruler, false);

    for (guint i = 0; i < chart->rows->len; i++) {
        const ChartRow *row = row_at(chart, i);
        if (row->heading) {
            canvas->y += i ? GROUP_GAP : 0;
            draw_paragraph(canvas, TEXT_BOLD, LABEL_LINES, row->heading);
        }
        draw_row(canvas, &layout, ticks, row);
    }
    draw_scale(canvas, &layout.ruler, false);
    draw_bottom_axis(canvas, &layout.ruler, canvas->y);
}
