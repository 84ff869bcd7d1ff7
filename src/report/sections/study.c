#include "report/sections/study.h"

#include <math.h>

#include "base/json_print.h"
#include "report/names.h"
#include "report/quantity.h"

#define MOST_COLUMNS_IN_REPORT 12
/* Beyond this, a change reads better as a ratio. */
#define LARGEST_PERCENT 900

typedef enum { AS_MEANS, AS_PERCENT, AS_RATIOS } Form;

/* One form for the whole table, so that its cells can be compared. */
static Form form_of_changes(const SideBySide *side_by_side)
{
    LIST_EACH (const SideBySideRow, row, side_by_side->rows) {
        JSON_EACH (percent, row->percent) {
            if (json_value(percent) > LARGEST_PERCENT && isfinite(json_value(percent)))
                return AS_RATIOS;
        }
    }
    return AS_PERCENT;
}

static const char *change_text(Composer *c, double percent, Form form)
{
    if (!isfinite(percent))
        return "-";
    return form == AS_RATIOS ? words(c, "%s×", keep(c, format_ratio(1 + percent / 100)))
                             : words(c, "%+.1f%%", percent);
}

static void add_row(Composer *c, TextTable *table, const SideBySideRow *row, Form form)
{
    bool percent = form != AS_MEANS;
    guint count = 0;

    add_level_cells(c, table, NULL, row->factors);
    JSON_EACH (column, c->findings->side_by_side->units) {
        double value = json_number(percent ? row->percent : row->means, column->string);
        if (count++ == most_shown(c, NO_LIMIT, MOST_COLUMNS_IN_REPORT))
            break;
        if (percent)
            add_number(table, change_text(c, value, form), value);
        else
            add_quantity(c, table, value, column->valuestring);
    }
}

static void add_figures(Composer *c, const SideBySide *side_by_side, Form form)
{
    bool percent = form != AS_MEANS;
    TextTable *table = add_table(c, NO_LIMIT);
    guint count = 0, total = 0;

    table->layout = LAYOUT_SPLIT;
    add_level_columns(c, table, NULL);
    JSON_EACH (column, side_by_side->units) {
        if (count++ < most_shown(c, NO_LIMIT, MOST_COLUMNS_IN_REPORT))
            add_column(table, name_of(c, column->string), COLUMN_NUMERIC);
    }
    LIST_EACH (const SideBySideRow, row, side_by_side->rows) {
        if (percent && !row->percent)
            continue;
        total++;
        if (!is_full(table))
            add_row(c, table, row, form);
    }
    note_left_out(c, count_rows(table), total);
}

/* In a terminal, changes in percent are for a breakdown of one quantity, not for an assortment. */
static bool have_one_unit(const cJSON *units)
{
    JSON_EACH (unit, units) {
        if (!json_equal(unit, json_first(units)))
            return false;
    }
    return true;
}

void compose_side_by_side(Composer *c)
{
    const SideBySide *side_by_side = c->findings->side_by_side;

    if (!side_by_side || !json_first(side_by_side->units))
        return;
    add_text(c, BLOCK_HEADING, "Side by side, as means:");
    add_figures(c, side_by_side, AS_MEANS);
    if (c->detail.full)
        add_text(c, BLOCK_REMARK,
                 "Each column is measured on its own, and may lie outside what %s covers. They "
                 "need not add up to it.",
                 name_of(c, c->metric));
    if (!side_by_side->factor || !(c->detail.full || have_one_unit(side_by_side->units)))
        return;

    Form form = form_of_changes(side_by_side);
    add_text(c, BLOCK_SUBHEADING, "The same, as %s the baseline %s (with no intervals):",
             form == AS_RATIOS ? "ratios to" : "changes from", factor_label(side_by_side->factor));
    add_figures(c, side_by_side, form);
}
