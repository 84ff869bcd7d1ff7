#include "import/harness/figure.h"

#include <string.h>

#include "base/text.h"
#include "import/cell.h"

static Unit unit_spelled(const char *name)
{
    static const struct {
        const char *name;
        Unit unit;
    } others[] = {{"ps", {QUANTITY_TIME, 1e-12}},
                  {"second", {QUANTITY_TIME, 1}},
                  {"hr", {QUANTITY_TIME, 3600}},
                  {"day", {QUANTITY_TIME, 86400}},
                  {"byte", {QUANTITY_SIZE, 1}}};

    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (text_equal(name, others[i].name))
            return others[i].unit;
    }
    return unit_named(name);
}

/* Criterion writes Kelem/s, Melem/s and Gelem/s. */
static double multiplier(const char *counted)
{
    return text_equal(counted, "Kelem")   ? 1e3
           : text_equal(counted, "Melem") ? 1e6
           : text_equal(counted, "Gelem") ? 1e9
                                          : 1;
}

Figure figure_in(double value, const char *unit)
{
    const char *slash = strrchr(unit, '/');
    g_autofree char *counted = slash ? g_strndup(unit, slash - unit) : g_strdup(unit);
    Unit above = unit_spelled(counted), below = unit_spelled(slash ? slash + 1 : "");

    if (below.of == QUANTITY_TIME && above.of == QUANTITY_SIZE)
        return (Figure){value * above.size / below.size, "B/s", DIRECTION_HIGHER};
    if (below.of == QUANTITY_TIME && above.of == QUANTITY_NONE)
        return figure_rate(value * multiplier(counted) / below.size);
    if (below.of == QUANTITY_NONE && above.of == QUANTITY_TIME)
        return figure_seconds(value * above.size);
    if (below.of == QUANTITY_NONE && above.of == QUANTITY_SIZE)
        return figure_bytes(value * above.size);
    return (Figure){value, unit, DIRECTION_UNKNOWN};
}

const char *figure_metric(Figure figure, const char *other)
{
    return text_equal(figure.unit, "s")     ? "execution_time"
           : text_equal(figure.unit, "1/s") ? "throughput"
           : text_equal(figure.unit, "B")   ? "memory"
                                            : other;
}
