#include "report/sections/against.h"

#include <math.h>

#include "base/text.h"
#include "report/flaws.h"
#include "report/names.h"
#include "report/sections/means.h"

#define MOST_POINTS 200
#define MOST_PANELS 12
/* Of the greatest value to the least, past which an axis is logarithmic. */
#define WIDEST_LINEAR_SIZES 10
#define WIDEST_LINEAR_MEANS 100

typedef struct {
    const char *key; /* first, for list_find */
    const VariantSummary *first;
    const char *flaw;
    GArray *points;
} Curve;

static void curve_free(void *curve)
{
    g_array_unref(((Curve *)curve)->points);
    g_free(curve);
}

/* The levels of the other factors, in full. */
static const char *key_of(Composer *c, const VariantSummary *variant, const char *size)
{
    GString *key = g_string_new(NULL);

    LIST_EACH (const char, factor, c->factors)
        if (!text_equal(factor, size))
            g_string_append_printf(key, "%s\n", level_of(variant, factor));
    return keep(c, g_string_free(key, false));
}

static const char *label_of(Composer *c, const Curve *curve, const char *size, const char *lead)
{
    const char *other = NULL;
    int others = 0;

    LIST_EACH (const char, factor, c->factors) {
        other = text_equal(factor, size) ? other : factor;
        others += !text_equal(factor, size);
    }

    other = lead ? lead : other;

    const char *label = others == 1 || lead ? level_phrase(c, other, level_of(curve->first, other))
                                            : settings_name(c, curve->first->factors, size);
    /* The mark comes first, where a legend that is cut short keeps it. */
    return curve->flaw ? words(c, "(%s) %s", curve->flaw, label) : label;
}

/* A variant whose runs failed leaves a gap. Returns how many did. */
static int gather_curves(Composer *c, const char *size, GPtrArray *curves)
{
    g_autoptr(GHashTable) flaws = flaws_of_variants(c->findings);
    int gaps = 0;

    LIST_EACH (const VariantSummary, variant, c->findings->variants) {
        Interval mean = figures_of(variant, c->metric)->mean;
        const char *key = key_of(c, variant, size),
                   *flaw = g_hash_table_lookup(flaws, variant->name);
        bool whole = variant->status == ROW_OK && !isnan(mean.value);
        Curve *curve = list_find(curves, key);
        double x;

        if (variant->status == ROW_UNAVAILABLE || !text_to_number(level_of(variant, size), &x))
            continue;
        if (!curve) {
            curve = g_new(Curve, 1);
            *curve = (Curve){key, variant, NULL, g_array_new(false, false, sizeof(ChartPoint))};
            g_ptr_array_add(curves, curve);
        }

        ChartPoint point = {.x = x,
                            .y = whole ? mean.value : NAN,
                            .low = mean.low,
                            .high = mean.high,
                            .tip = mean_tip(c, variant, c->metric)};
        g_array_append_val(curve->points, point);
        curve->flaw = whole && flaw ? flaw : curve->flaw;
        gaps += !whole;
    }
    return gaps;
}

static int by_size(const void *left, const void *right)
{
    double a = ((const ChartPoint *)left)->x, b = ((const ChartPoint *)right)->x;
    return (a > b) - (a < b);
}

typedef struct {
    double least, most;
} Extent;

static Extent extended(Extent extent, double value)
{
    return (Extent){fmin(extent.least, value), fmax(extent.most, value)};
}

static bool spans(Extent extent, double factor)
{
    return extent.least > 0 && extent.most / extent.least > factor;
}

static void draw_curves(Composer *c, Chart *chart, const GPtrArray *curves, const char *size,
                        const char *lead)
{
    Extent sizes = {INFINITY, -INFINITY}, means = sizes;
    bool whole = true, thinned = false;

    for (int colour = 0; colour < MIN((int)curves->len, CHART_COLOURS); colour++) {
        const Curve *curve = curves->pdata[colour];
        ChartLine *line = chart_add_line(chart, colour, LINE_JOINED);
        guint count = curve->points->len, kept = MIN(count, MOST_POINTS);

        g_array_sort(curve->points, by_size);
        for (guint i = 0; i < kept; i++) {
            ChartPoint point = g_array_index(curve->points, ChartPoint,
                                             (guint64)i * (count - 1) / MAX(kept - 1, 1));
            line_add_point(line, point);
            sizes = extended(sizes, point.x);
            means = extended(means, point.y);
            whole = whole && point.x == floor(point.x);
        }
        thinned = thinned || kept < count;
        chart->legend[colour] = label_of(c, curve, size, lead);
    }
    chart->x = (Axis){factor_name(c, size), NULL, .log = spans(sizes, WIDEST_LINEAR_SIZES),
                      .whole = whole};
    chart->y = (Axis){name_of(c, c->metric), findings_unit(c->findings, c->metric),
                      .log = spans(means, WIDEST_LINEAR_MEANS)};
    chart->caption = words(
        c, "Means with 95%% intervals.%s%s", thinned ? " The sizes are thinned evenly." : "",
        curves->len > CHART_COLOURS ? words(c, " %d of %u series are drawn; --where picks others.",
                                            CHART_COLOURS, curves->len)
                                    : "");
}

static const char *panel_of(Composer *c, const Curve *curve, const char *size, const char *lead)
{
    g_autoptr(cJSON) rest = json_copy(curve->first->factors);

    json_remove(rest, lead);
    return settings_name(c, rest, size);
}

/* Too many lines for one chart: the first factor has the colours, and the others a chart each. */
static bool add_panels(Composer *c, const GPtrArray *curves, const char *size)
{
    const char *lead = c->factors->pdata[text_equal(c->factors->pdata[0], size)];
    g_autoptr(GPtrArray) panels = g_ptr_array_new();

    LIST_EACH (const Curve, curve, curves) {
        if (panels->len <= MOST_PANELS)
            gather(c, panels, panel_of(c, curve, size, lead));
    }
    if (panels->len < 2 || panels->len > MOST_PANELS)
        return false;
    add_text(c, BLOCK_HEADING, "%s against %s", name_of(c, c->metric), factor_name(c, size));
    LIST_EACH (const char, panel, panels) {
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        LIST_EACH (Curve, curve, curves) {
            if (text_equal(panel_of(c, curve, size, lead), panel))
                g_ptr_array_add(own, curve);
        }

        Chart *chart = document_add_chart(c->document, CHART_LINES, AGAINST_CHART, panel);

        draw_curves(c, chart, own, size, lead);
    }
    return true;
}

void compose_against(Composer *c)
{
    const char *size = c->detail.labels ? c->detail.labels->against : NULL;
    g_autoptr(GPtrArray) curves = g_ptr_array_new_with_free_func(curve_free);
    int gaps = size ? gather_curves(c, size, curves) : 0, points = 0;

    LIST_EACH (const Curve, curve, curves)
        points += (int)curve->points->len;
    if (points == gaps || (curves->len > CHART_COLOURS && add_panels(c, curves, size)))
        return;

    Chart *chart =
        document_add_chart(c->document, CHART_LINES, AGAINST_CHART,
                           words(c, "%s against %s", name_of(c, c->metric), factor_name(c, size)));
    draw_curves(c, chart, curves, size, NULL);
    if (gaps)
        chart->caption = words(c, "%s Left out: %d variant%s that failed or gave no value.",
                               chart->caption, gaps, text_plural(gaps));
}
