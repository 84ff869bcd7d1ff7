#include "report/grid.h"

#include <string.h>
#include <unistd.h>

#include "base/notice.h"
#include "base/text.h"

#define PIPE_WIDTH 80
#define WIDEST 120

typedef struct {
    char *text;
    guint column;
    bool right;
} Cell;

struct Grid {
    GArray *cells, *widths;
    guint next_column;
};

static void cell_clear(void *cell)
{
    g_free(((Cell *)cell)->text);
}

Grid *grid_new(void)
{
    Grid *grid = g_new(Grid, 1);

    *grid =
        (Grid){g_array_new(false, false, sizeof(Cell)), g_array_new(false, true, sizeof(int)), 0};
    g_array_set_clear_func(grid->cells, cell_clear);
    return grid;
}

void grid_free(Grid *grid)
{
    g_array_unref(grid->cells);
    g_array_unref(grid->widths);
    g_free(grid);
}

void grid_row(Grid *grid)
{
    grid->next_column = 0;
}

static void add_cell(Grid *grid, const char *text, bool right)
{
    Cell cell = {text_printable(text ? text : "", false), grid->next_column++, right};

    g_array_append_val(grid->cells, cell);
    g_array_set_size(grid->widths, MAX(grid->widths->len, grid->next_column));

    int *width = &g_array_index(grid->widths, int, cell.column);
    *width = MAX(*width, text_width(cell.text));
}

void grid_left(Grid *grid, const char *text)
{
    add_cell(grid, text, false);
}

void grid_right(Grid *grid, const char *text)
{
    add_cell(grid, text, true);
}

void grid_take_left(Grid *grid, char *text)
{
    grid_left(grid, text);
    g_free(text);
}

void grid_take_right(Grid *grid, char *text)
{
    grid_right(grid, text);
    g_free(text);
}

int grid_width(const Grid *grid, int gap)
{
    int total = -gap;

    for (guint i = 0; i < grid->widths->len; i++)
        total += g_array_index(grid->widths, int, i) + gap;
    return total;
}

static void end_line(GString *out)
{
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

void grid_print(const Grid *grid, GString *out, int indent, int gap)
{
    for (guint i = 0; i < grid->cells->len; i++) {
        const Cell *cell = &g_array_index(grid->cells, Cell, i);
        int spare = g_array_index(grid->widths, int, cell->column) - text_width(cell->text);
        g_string_append_printf(out, "%*s%s%*s",
                               (cell->column ? gap : indent) + (cell->right ? spare : 0), "",
                               cell->text, cell->right ? 0 : spare, "");
        if (i + 1 == grid->cells->len || !cell[1].column)
            end_line(out);
    }
}

void print_wrapped(GString *out, int width, int indent, int hang, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = text_printable(text, false);
    g_auto(GStrv) words = g_strsplit(safe, " ", -1);
    int column = indent;
    g_string_append_printf(out, "%*s", indent, "");
    for (char **word = words; *word; word++) {
        int length = text_width(*word);
        if (word != words && column + 1 + length > width) {
            end_line(out);
            g_string_append_printf(out, "%*s", column = hang, "");
        } else if (word != words) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, *word);
        column += length;
    }
    end_line(out);
}

int output_width(void)
{
    int columns = terminal_columns(STDOUT_FILENO);
    return columns ? MIN(columns, WIDEST) : PIPE_WIDTH;
}
