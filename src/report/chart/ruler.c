#include "report/chart/ruler.h"

#include <math.h>

#include "report/quantity.h"

#define PADDING 0.04
#define TICK_GAP 26
#define MOST_TICKS 10
/* Beyond these, differences and powers of ten overflow. */
#define LARGEST 1e300
#define SMALLEST 1e-300
/* A log axis that spans less than this has too few round multiples of powers of ten. */
#define NARROW_LOG_SPAN 8

Ruler ruler_new(Axis axis)
{
    return (Ruler){.axis = axis, .low = INFINITY, .high = -INFINITY};
}

void ruler_include(Ruler *ruler, double value)
{
    if (!isfinite(value) || (ruler->axis.log && value < SMALLEST))
        return;
    value = CLAMP(value, -LARGEST, LARGEST);
    ruler->low = fmin(ruler->low, value);
    ruler->high = fmax(ruler->high, value);
}

static double along(const Ruler *ruler, double value)
{
    return ruler->axis.log ? log10(fmax(value, SMALLEST)) : value;
}

void ruler_pad(Ruler *ruler)
{
    if (ruler->low > ruler->high)
        ruler_include(ruler, 1);

    double low = along(ruler, ruler->low), high = along(ruler, ruler->high);
    bool flat = high - low <= fmax(fabs(high) * 1e-9, SMALLEST);
    double room = flat ? (fabs(high) > SMALLEST ? fabs(high) / 10 : 1) : (high - low) * PADDING;

    if (ruler->axis.log) {
        ruler->low = pow(10, fmax(low - room, log10(SMALLEST) - 1));
        ruler->high = pow(10, fmin(high + room, log10(LARGEST) + 1));
    } else {
        ruler->low = low == 0 ? 0 : low - room;
        ruler->high = high + room;
    }
}

bool ruler_holds(const Ruler *ruler, double value)
{
    return value >= ruler->low && value <= ruler->high;
}

double ruler_place(const Ruler *ruler, double value)
{
    double low = along(ruler, ruler->low), high = along(ruler, ruler->high);
    double fraction = (along(ruler, value) - low) / (high - low);

    return ruler->from + fmin(fmax(fraction, 0), 1) * (ruler->to - ruler->from);
}

static Scale unit_of(const Ruler *ruler)
{
    return scale_for(ruler->axis.log ? sqrt(ruler->low) * sqrt(ruler->high) * 10
                                     : fmax(fabs(ruler->low), fabs(ruler->high)),
                     ruler->axis.unit);
}

char *ruler_title(const Ruler *ruler)
{
    const char *unit = unit_of(ruler).unit;

    if (!ruler->axis.unit)
        return g_strconcat(ruler->axis.name, ruler->axis.log ? " (log scale)" : NULL, NULL);
    return g_strdup_printf("%s (%s%s)", ruler->axis.name, *unit ? unit : "as recorded",
                           ruler->axis.log ? ", log scale" : "");
}

static void add_tick(GArray *ticks, const Ruler *ruler, double shown)
{
    double value = shown * unit_of(ruler).factor;
    Tick tick = {.at = ruler_place(ruler, value)};

    /* Adding zero turns -0 into 0. */
    g_snprintf(tick.label, sizeof tick.label, fabs(shown) < 1e7 ? "%.11g" : "%.6g", shown + 0.0);
    if (ruler_holds(ruler, value))
        g_array_append_val(ticks, tick);
}

/* 1, 2, 5, 10, 20... for 0, 1, 2, 3, 4... */
static double round_number(int index)
{
    int decade = (int)floor(index / 3.0);
    return (const double[]){1, 2, 5}[index - 3 * decade] * pow(10, decade);
}

static void add_even_ticks(GArray *ticks, const Ruler *ruler, int coarseness)
{
    double factor = unit_of(ruler).factor, low = ruler->low / factor, high = ruler->high / factor;
    int finest = 3 * (int)floor(log10((high - low) / MOST_TICKS));
    double step = round_number((ruler->axis.whole ? MAX(finest, 0) : finest) + coarseness);

    for (int i = 0; (ceil(low / step) + i) * step <= high && i <= MOST_TICKS + 1; i++)
        add_tick(ticks, ruler, (ceil(low / step) + i) * step);
}

static void add_log_ticks(GArray *ticks, const Ruler *ruler, int coarseness)
{
    double factor = unit_of(ruler).factor;
    int stride = coarseness ? 3 * coarseness : 1;
    int last = 3 * (int)ceil(log10(ruler->high / factor));

    for (int i = 3 * (int)floor(log10(ruler->low / factor)); i <= last; i++) {
        if (i % stride == 0)
            add_tick(ticks, ruler, round_number(i));
    }
}

static bool are_apart(const GArray *ticks, bool vertical)
{
    for (guint i = 1; i < ticks->len; i++) {
        const Tick *a = &g_array_index(ticks, Tick, i - 1), *b = a + 1;
        double labels = vertical ? 0 : fmax(label_width(a->label, 0), label_width(b->label, 0));
        if (fabs(b->at - a->at) < fmax(labels * 1.5 + 4, labels + TICK_GAP))
            return false;
    }
    return ticks->len <= MOST_TICKS;
}

GArray *ruler_ticks(const Ruler *ruler, bool vertical)
{
    GArray *ticks = g_array_new(false, false, sizeof(Tick));
    bool by_decades = ruler->axis.log && ruler->high / ruler->low > NARROW_LOG_SPAN;

    for (int coarseness = 0; !coarseness || !are_apart(ticks, vertical); coarseness++) {
        g_array_set_size(ticks, 0);
        (by_decades ? add_log_ticks : add_even_ticks)(ticks, ruler, coarseness);
    }
    return ticks;
}

/* The x nearest to the one wanted at which centred text stays on the canvas. */
static double keep_inside(const Canvas *canvas, double x, const char *text)
{
    double half = label_width(text, TEXT_PLAIN) / 2;
    return fmin(fmax(x, half), canvas->width - half);
}

void draw_bottom_axis(Canvas *canvas, const Ruler *ruler, double top)
{
    g_autoptr(GArray) ticks = ruler_ticks(ruler, false);
    g_autofree char *title = ruler_title(ruler);
    g_auto(GStrv) lines = label_wrap(title, TEXT_PLAIN, canvas->width, 3);

    g_string_append(canvas->out, "<g class=\"axis\">");
    for (guint i = 0; i < ticks->len; i++) {
        const Tick *tick = &g_array_index(ticks, Tick, i);
        draw_line(canvas, tick->at, top, tick->at, canvas->y + 4, GRID_INK);
        draw_text(canvas, keep_inside(canvas, tick->at, tick->label), canvas->y + 13,
                  TEXT_MIDDLE | TEXT_FAINT, tick->label);
    }
    draw_line(canvas, ruler->from, canvas->y, ruler->to, canvas->y, colour_code(COLOUR_GREY));
    canvas->y += 23;
    for (char **line = lines; *line; line++) {
        draw_text(canvas, keep_inside(canvas, (ruler->from + ruler->to) / 2, *line),
                  canvas->y + LINE_HEIGHT / 2.0, TEXT_MIDDLE | TEXT_FAINT, *line);
        canvas->y += LINE_HEIGHT;
    }
    g_string_append(canvas->out, "</g>");
}

void draw_scale(Canvas *canvas, const Ruler *ruler, bool vertical)
{
    if (!ruler->live)
        return;
    g_string_append_printf(
        canvas->out, "<g data-scale=\"%.1f %.1f %.9g %.9g %.9g\" data-along=\"%c\"%s data-unit=\"",
        ruler->from, ruler->to, ruler->low, ruler->high, unit_of(ruler).factor,
        vertical ? 'y' : 'x', ruler->axis.log ? " data-log=\"\"" : "");
    append_markup_text(canvas->out, unit_of(ruler).unit, false);
    g_string_append(canvas->out, "\"/>");
}

void append_values(Canvas *canvas, const Ruler *ruler, const double *values, guint count)
{
    for (guint i = 0; ruler->live && i < count; i++)
        g_string_append_printf(canvas->out, "%s%.7g%s", i ? " " : " data-at=\"",
                               fmin(fmax(values[i], ruler->low), ruler->high),
                               i + 1 < count ? "" : "\"");
}

void draw_interval(Canvas *canvas, const Ruler *ruler, bool vertical, double across, double low,
                   double high, const char *colour)
{
    /* By direction: a cap, and the arrowheads of the low end and of the high one. */
    static const char *const ends[2][3] = {{"m0-5v10", "m6-4l-6 4 6 4", "m-6-4l6 4-6 4"},
                                           {"m-2 0h4", "m-4-6l4 6 4-6", "m-4 6l4-6 4 6"}};
    const double values[] = {low, high, low, high};

    if (isnan(low) || isnan(high))
        return;
    g_string_append(canvas->out, "<path class=\"interval\" d=\"");
    for (guint i = 0; i < G_N_ELEMENTS(values); i++) {
        double at = ruler_place(ruler, values[i]);
        g_string_append_printf(canvas->out, "%c%.1f %.1f%s", i == 1 ? 'L' : 'M',
                               vertical ? across : at, vertical ? at : across,
                               i < 2 ? ""
                                     : ends[vertical][ruler_holds(ruler, values[i]) ? 0 : i - 1]);
    }
    g_string_append_c(canvas->out, '"');
    append_values(canvas, ruler, values, G_N_ELEMENTS(values));
    g_string_append_printf(canvas->out, " fill=\"none\" stroke=\"%s\" stroke-width=\"%s\"/>",
                           colour, vertical ? "1" : "1.5");
}
