#include "report/chart/canvas.h"

#include <string.h>

#include "base/text.h"

#define BOLD_WIDENING 1.14
#define ELLIPSIS "…"

void append_markup_text(GString *out, const char *text, bool keep_lines)
{
    g_autofree char *printable = text_printable(text, keep_lines);

    for (const char *p = printable; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        if (c < 0x80 && strchr("<>&\"'", (int)c))
            g_string_append_printf(out, "&#%u;", c);
        else /* XML has no way to write these two. */
            g_string_append_unichar(out, c == 0xfffe || c == 0xffff ? 0xfffd : c);
    }
}

static double glyph_width(gunichar c, int style)
{
    static const struct {
        const char *glyphs;
        double ems;
    } classes[] = {
        {"ijlIJ.,:;'|/\\ ", 0.33}, {"ftr()[]-!", 0.41}, {"cksvxyz_\"*?`", 0.58},
        {"w=+<>~#&^", 0.84},       {"mMW@%", 1.0},      {"ABCDGHKNOQRUVXZ", 0.78},
    };
    double ems = c < 0x80 ? 0.64 : c < 0x100 ? 0.84 : c < 0x2100 ? 1.05 : 1.3;

    for (size_t i = 0; c < 0x80 && i < G_N_ELEMENTS(classes); i++) {
        if (strchr(classes[i].glyphs, (int)c))
            ems = classes[i].ems;
    }
    return ems * FONT_SIZE * (style & TEXT_BOLD ? BOLD_WIDENING : 1);
}

double label_width(const char *text, int style)
{
    g_autofree char *printable = text_printable(text, false);
    double width = 0;

    for (const char *p = printable; *p; p = g_utf8_next_char(p))
        width += glyph_width(g_utf8_get_char(p), style);
    return width;
}

/* Where a line of this width ends: between words if that leaves it over half full. */
static const char *line_end(const char *text, int style, double width, bool between_words)
{
    const char *end = text, *gap = NULL;

    for (double used = 0; *end; end = g_utf8_next_char(end)) {
        if (between_words && used > width / 2 && strchr(" _/-", end[-1]) &&
            (end[-1] == ' ' || !gap || gap[-1] != ' '))
            gap = end;
        used += glyph_width(g_utf8_get_char(end), style);
        if (used > width + 0.01 && end > text)
            return gap ? gap : end;
    }
    return end;
}

GStrv label_wrap(const char *text, int style, double width, guint most_lines)
{
    g_autofree char *printable = text_printable(text, false);
    GPtrArray *lines = g_ptr_array_new();

    for (const char *rest = printable; *rest && lines->len < most_lines;) {
        const char *end = line_end(rest, style, width, true);
        bool cut = *end && lines->len + 1 == most_lines;
        if (cut)
            end = line_end(rest, style, width - label_width(ELLIPSIS, style), false);
        g_ptr_array_add(lines,
                        g_strdup_printf("%.*s%s", (int)(end - rest), rest, cut ? ELLIPSIS : ""));
        rest = end + strspn(end, " ");
    }
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, false);
}

void draw_text(Canvas *canvas, double x, double y, int style, const char *text)
{
    g_string_append_printf(canvas->out, "<text x=\"%.1f\" y=\"%.1f\"%s%s%s>", x,
                           y + FONT_SIZE / 3.0,
                           style & TEXT_MIDDLE ? " text-anchor=\"middle\""
                           : style & TEXT_END  ? " text-anchor=\"end\""
                                               : "",
                           style & TEXT_FAINT ? " fill=\"" FAINT_INK "\"" : "",
                           style & TEXT_BOLD ? " font-weight=\"600\"" : "");
    append_markup_text(canvas->out, text, false);
    g_string_append(canvas->out, "</text>");
}

void draw_paragraph(Canvas *canvas, int style, guint most_lines, const char *text)
{
    g_auto(GStrv) lines = label_wrap(text, style, canvas->width, most_lines);

    for (char **line = lines; *line; line++) {
        draw_text(canvas, 0, canvas->y + LINE_HEIGHT / 2.0, style, *line);
        canvas->y += LINE_HEIGHT;
    }
}

void draw_line(Canvas *canvas, double x1, double y1, double x2, double y2, const char *colour)
{
    g_string_append_printf(canvas->out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>", x1, y1,
                           x2, y2, colour);
}

void draw_box(Canvas *canvas, double x, double y, double width, double height, const char *fill)
{
    g_string_append_printf(canvas->out,
                           "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
                           "fill=\"%s\"/>",
                           x, y, width, height, fill);
}

void draw_marker(Canvas *canvas, double x, double y, int colour)
{
    static const char *const shapes[] = {
        "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
        "m-2.7-2.7h5.4v5.4h-5.4z",
        "m0-4l3.7 6.5h-7.4z",
        "m0-4l4 4-4 4-4-4z",
        "m0 4l3.7-6.5h-7.4z",
    };

    g_string_append_printf(canvas->out, "<path d=\"M%.1f %.1f%s\" fill=\"%s\"/>", x, y,
                           shapes[(size_t)colour % G_N_ELEMENTS(shapes)], colour_code(colour));
}

void draw_tip(Canvas *canvas, const char *tip)
{
    if (!tip)
        return;
    g_string_append(canvas->out, "<title>");
    append_markup_text(canvas->out, tip, true);
    g_string_append(canvas->out, "</title>");
}

/* Okabe and Ito's palette, with indigo for their yellow, which is faint on white. */
const char *colour_code(int colour)
{
    static const char *const codes[CHART_COLOURS] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                     "#56b4e9", "#d55e00", "#332288", "#8b929c"};
    return codes[colour % CHART_COLOURS];
}
