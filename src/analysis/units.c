#include "analysis/units.h"

#include "base/text.h"
#include "import/printed.h"
#include "table/tails.h"

static void convert(TableVariant *variant, const char *metric, const char *unit)
{
    cJSON *stated = json_get(variant->description->units, metric);
    const char *own = json_length(stated) == 1 ? cJSON_GetStringValue(json_first(stated)) : NULL;
    const GArray *column = columns_find(&variant->metrics, metric);
    Printed from, to;

    if (text_is_empty(own) || !column)
        return;
    printed_unit(own, &from);
    printed_unit(unit, &to);
    if (!text_equal(from.unit, to.unit))
        return;
    for (guint row = 0; row < column->len; row++) {
        double *value = &g_array_index(column, double, row);
        *value = isnan(*value) ? *value : *value * from.scale / to.scale;
    }
    for (guint i = 0; i < variant->series->len; i++) {
        const Series *series = &g_array_index(variant->series, Series, i);
        for (guint at = 0; text_equal(series->metric, metric) && at < series->values->len; at++)
            g_array_index(series->values, double, at) *= from.scale / to.scale;
    }
    json_set(variant->description->units, metric, json_from_words(WORDS(unit)));
}

static void convert_with_tails(TableVariant *variant, const cJSON *unit, const cJSON *units)
{
    convert(variant, unit->string, unit->valuestring);
    LIST_EACH (const char, name, variant->metrics.names) {
        g_autofree char *base = tail_base(name);
        if (text_equal(base, unit->string) && !json_get(units, name))
            convert(variant, name, unit->valuestring);
    }
}

void units_convert(Table *table, const cJSON *units)
{
    JSON_EACH (unit, units) {
        for (guint i = 0; unit->string && cJSON_IsString(unit) && i < table->variants->len; i++)
            convert_with_tails(table_variant(table, i), unit, units);
    }
}
