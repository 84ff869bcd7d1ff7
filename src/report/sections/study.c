#include "report/sections/study.h"

#include <math.h>

#include "base/json_print.h"
#include "report/names.h"

#define MOST_COLUMNS_IN_REPORT 12
#define MOST_ANSWERS_IN_REPORT 20
#define LONGEST_ANSWER 600

static void add_row(Composer *c, TextTable *table, const SideBySideRow *row, bool percent)
{
    guint count = 0;

    add_level_cells(c, table, NULL, row->factors);
    JSON_EACH (column, c->findings->side_by_side->units) {
        double value = json_number(percent ? row->percent : row->means, column->string);
        if (count++ == most_shown(c, NO_LIMIT, MOST_COLUMNS_IN_REPORT))
            break;
        if (percent)
            add_number(table, isnan(value) ? "-" : words(c, "%+.1f%%", value), value);
        else
            add_quantity(c, table, value, column->valuestring);
    }
}

static void add_figures(Composer *c, const SideBySide *side_by_side, bool percent)
{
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
            add_row(c, table, row, percent);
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
    add_figures(c, side_by_side, false);
    if (!side_by_side->factor || !(c->detail.full || have_one_unit(side_by_side->units)))
        return;
    add_text(c, BLOCK_SUBHEADING, "The same, as changes from the baseline %s (with no intervals):",
             factor_label(side_by_side->factor));
    add_figures(c, side_by_side, true);
}

void compose_answers(Composer *c)
{
    const GPtrArray *answers = c->findings->answers;
    guint shown = MIN(list_length(answers), most_shown(c, NO_LIMIT, MOST_ANSWERS_IN_REPORT));
    long longest = most_shown(c, NO_LIMIT, LONGEST_ANSWER);

    if (!shown)
        return;
    add_gap(c);

    TextTable *table = add_table(c, NO_LIMIT);
    for (guint i = 0; i < shown; i++) {
        const StudyAnswer *answer = answers->pdata[i];
        add_cell(table, clip_to(c, answer->question, longest));
        add_cell(table, clip_to(c, answer->answer, longest));
    }
    note_left_out(c, shown, answers->len);
}
