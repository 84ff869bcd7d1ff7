#include "table/timer.h"

#include <math.h>

#include "base/text.h"

static void each_number(const cJSON *object, const char *prefix, NumberVisitor *visit, void *data)
{
    JSON_EACH (member, cJSON_IsObject(object) ? object : NULL) {
        g_autofree char *name =
            g_strconcat(prefix, member->string, cJSON_IsObject(member) ? "." : NULL, NULL);
        if (isfinite(json_value(member)))
            visit(name, json_value(member), data);
        else
            each_number(member, name, visit, data);
    }
}

void timer_each_number(const cJSON *timer, NumberVisitor *visit, void *data)
{
    each_number(timer, "", visit, data);
}

typedef struct {
    TableVariant *variant;
    guint row;
} Cell;

/* What ckx measured keeps its name. */
static void add_metric(const char *name, double value, void *data)
{
    const Cell *cell = data;
    double present = columns_get(&cell->variant->metrics, name, cell->row);
    g_autofree char *renamed =
        isnan(present) || present == value ? NULL : g_strconcat("timer.", name, NULL);

    columns_set(&cell->variant->metrics, renamed ? renamed : name, cell->row, value);
}

static void add_part(const char *name, double seconds, void *data)
{
    const Cell *cell = data;
    double present = columns_get(&cell->variant->parts, name, cell->row);

    columns_set(&cell->variant->parts, name, cell->row, seconds + (isnan(present) ? 0 : present));
}

static void add_layer(const cJSON *layer, Cell *cell)
{
    const char *label = json_text_or(layer, "label", ""),
               *direction = json_text_or(layer, "direction", "forward");
    const char *unnumbered = text_after(label + strspn(label, G_CSET_DIGITS), ": ");
    double seconds = json_get(layer, "time_s") ? json_number(layer, "time_s")
                                               : json_number(layer, "time_ms") / 1000;
    g_autofree char *name =
        g_strconcat(unnumbered ? unnumbered : label, text_equal(direction, "forward") ? NULL : " (",
                    direction, ")", NULL);

    if (*name && isfinite(seconds))
        add_part(name, seconds, cell);
}

static void add_series(Table *table, const Cell *cell, const cJSON *list)
{
    if (!cJSON_IsArray(list) || !isfinite(json_value(json_first(list))))
        return;

    GArray *values =
        variant_add_series(cell->variant, table_intern(table, list->string), cell->row);
    JSON_EACH (item, list) {
        double value = json_value(item);
        g_array_append_val(values, value);
    }
}

void timer_add_to_row(Table *table, TableVariant *variant, guint row, const cJSON *timer)
{
    Cell cell = {variant, row};

    if (!cJSON_IsObject(timer))
        return;
    timer_each_number(timer, add_metric, &cell);
    timer_each_number(json_get(timer, "parts"), add_part, &cell);
    JSON_EACH (layer, json_get(timer, "per_layer_info"))
        add_layer(layer, &cell);
    JSON_EACH (member, timer)
        add_series(table, &cell, member);
    if (json_text(timer, "ran_on")) {
        g_free(variant->description->ran_on);
        variant->description->ran_on = g_strdup(json_text(timer, "ran_on"));
    }
    if (json_first(json_get(timer, "per_layer_info")) && !variant->description->part_kind)
        variant->description->part_kind = g_strdup("layer");
}
