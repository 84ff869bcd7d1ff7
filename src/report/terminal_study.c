#include "report/terminal_study.h"

#include <math.h>

#include "base/text.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/quantity.h"
#include "report/terminal.h"
#include "report/terminal_page.h"
#include "report/terminal_trends.h"

static char *cell_text(const cJSON *row, const cJSON *column, bool percent)
{
    double value = json_number(json_get(row, percent ? "percent" : "means"), column->string);

    if (!percent)
        return format_quantity(value, column->valuestring);
    return isnan(value) ? g_strdup("-") : g_strdup_printf("%+.1f%%", value);
}

static Grid *lay_out(const Page *page, const cJSON *from, const cJSON *to, bool percent)
{
    const cJSON *factors = json_get(page->findings, "factors");
    Grid *grid = grid_new();

    JSON_EACH (factor, factors)
        grid_left(grid, factor_label(factor->valuestring));
    for (const cJSON *column = from; column != to; column = column->next)
        grid_right(grid, column->string);
    JSON_EACH (row, json_at(page->findings, "side_by_side", "rows", NULL)) {
        if (percent && !json_get(row, "percent"))
            continue;
        grid_row(grid);
        JSON_EACH (factor, factors)
            grid_left(grid,
                      page_level(page, json_text(json_get(row, "factors"), factor->valuestring)));
        for (const cJSON *column = from; column != to; column = column->next)
            grid_take_right(grid, cell_text(row, column, percent));
    }
    return grid;
}

/* Columns that do not fit go on in a second table. */
static void print_columns(const Page *page, const cJSON *from, bool percent)
{
    while (from) {
        const cJSON *to = from->next;
        for (; to; to = to->next) {
            g_autoptr(Grid) wider = lay_out(page, from, to->next, percent);
            if (grid_width(wider, 2) + 2 > page->options.width)
                break;
        }

        g_autoptr(Grid) grid = lay_out(page, from, to, percent);
        grid_print(grid, page->out, 2, 2);
        g_string_append(page->out, to ? "\n" : "");
        from = to;
    }
}

/* Changes in percent are for a breakdown of one quantity, not for an assortment. */
static bool share_a_unit(const cJSON *columns)
{
    while (columns->next && json_equal(columns, columns->next))
        columns = columns->next;
    return !columns->next;
}

void print_study(const Page *page)
{
    const cJSON *table = json_get(page->findings, "side_by_side"),
                *columns = json_first(json_get(table, "units"));

    if (columns) {
        g_string_append(page->out, "\nSide by side, as means:\n");
        print_columns(page, columns, false);
    }
    if (columns && json_text(table, "factor") && share_a_unit(columns)) {
        g_string_append_c(page->out, '\n');
        print_wrapped(page->out, page->options.width, 0, 2,
                      "The same, as changes from the baseline %s (with no intervals):",
                      factor_label(json_text(table, "factor")));
        print_columns(page, columns, true);
    }
    print_trends(page);
    JSON_EACH (answer, json_get(page->findings, "answers")) {
        g_string_append_c(page->out, '\n');
        print_wrapped(page->out, page->options.width, 0, 2, "%s", json_text(answer, "question"));
        print_wrapped(page->out, page->options.width, 2, 2, "%s", json_text(answer, "answer"));
    }
    if (!text_is_empty(json_text(page->findings, "description"))) {
        g_string_append_c(page->out, '\n');
        print_wrapped(page->out, page->options.width, 0, 2, "About this plan: %s",
                      json_text(page->findings, "description"));
    }
}
