#include "report/quantity.h"

#include <math.h>

#include "base/text.h"

#define FIGURES 3
#define MOST_FIGURES 6

Scale scale_for(double value, const char *unit)
{
    static const struct {
        const char *unit;
        Scale scales[5]; /* ascending */
    } families[] = {
        {"s", {{1e-9, "ns"}, {1e-6, "µs"}, {1e-3, "ms"}, {1, "s"}}},
        {"B", {{1, "B"}, {0x1p10, "KiB"}, {0x1p20, "MiB"}, {0x1p30, "GiB"}}},
        {"B/s", {{1, "B/s"}, {1e3, "kB/s"}, {1e6, "MB/s"}, {1e9, "GB/s"}}},
        {"Hz", {{1, "Hz"}, {1e6, "MHz"}, {1e9, "GHz"}}},
    };
    Scale chosen = {1, unit ? unit : ""};

    for (size_t f = 0; f < G_N_ELEMENTS(families) && value != 0; f++) {
        const Scale *scales = families[f].scales;
        for (size_t s = 0; text_equal(unit, families[f].unit) && scales[s].unit; s++) {
            if (!s || fabs(value) >= scales[s].factor * 0.9995)
                chosen = scales[s];
        }
    }
    return chosen;
}

static char *format_number(double value, int figures)
{
    if (!isfinite(value))
        return g_strdup("-");
    if (value == 0)
        return g_strdup("0");

    /* Rounding first keeps 9.996 from being printed as 10.00. */
    g_autofree char *rounded = g_strdup_printf("%.*e", figures - 1, value);
    int exponent = (int)floor(log10(fabs(g_ascii_strtod(rounded, NULL))) + 1e-12);
    if (exponent < -4 || exponent > 11)
        return g_steal_pointer(&rounded);
    return g_strdup_printf("%.*f", MAX(0, figures - 1 - exponent), value);
}

static char *with_unit(const char *number, const char *unit)
{
    return g_strconcat(number, *unit && *unit != '%' && *unit != '/' ? " " : "", unit, NULL);
}

char *format_quantity(double value, const char *unit)
{
    Scale scale = scale_for(value, unit);
    bool is_count = !*scale.unit && value == floor(value) && fabs(value) < 1e12;
    g_autofree char *number =
        is_count ? g_strdup_printf("%.0f", value) : format_number(value / scale.factor, FIGURES);
    return with_unit(number, isfinite(value) ? scale.unit : "");
}

char *format_range(double low, double high, const char *unit)
{
    Scale scale = scale_for((fabs(low) + fabs(high)) / 2, unit);

    if (!isfinite(low) || !isfinite(high))
        return g_strdup("-");
    for (int figures = FIGURES;; figures++) {
        g_autofree char *from = format_number(low / scale.factor, figures),
                        *to = format_number(high / scale.factor, figures);
        if (!text_equal(from, to) || low == high || figures == MOST_FIGURES) {
            g_autofree char *range = g_strconcat(from, " to ", to, NULL);
            return with_unit(range, scale.unit);
        }
    }
}

char *format_ratio(double ratio)
{
    return format_number(ratio,
                         ratio != 1 && ratio > 0.9995 && ratio < 1.005 ? FIGURES + 1 : FIGURES);
}

char *format_confidence(double confidence)
{
    return g_strdup_printf(confidence < 0.9999 ? "%.4g%%" : "%.7g%%", confidence * 100);
}
