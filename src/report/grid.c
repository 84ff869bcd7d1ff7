#include "report/grid.h"

#include <string.h>
#include <unistd.h>

#include "base/notice.h"
#include "base/text.h"

#define FOLD_INDENT 4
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

/* Whether this cell or a later one in its row has any text. */
static bool row_goes_on(const Grid *grid, guint index)
{
    for (guint i = index; i < grid->cells->len; i++) {
        const Cell *cell = &g_array_index(grid->cells, Cell, i);
        if (!cell->column)
            break;
        if (*cell->text)
            return true;
    }
    return false;
}

/* On a terminal, the columns that do not fit go on to another line, still aligned. */
void grid_print(const Grid *grid, GString *out, int indent, int gap)
{
    int limit = terminal_columns(STDOUT_FILENO), used = 0;

    if (limit && grid_width(grid, gap) + indent > limit)
        gap = grid_width(grid, MIN(gap, 2)) + indent <= limit ? MIN(gap, 2) : 1;
    for (guint i = 0; i < grid->cells->len; i++) {
        const Cell *cell = &g_array_index(grid->cells, Cell, i);
        int width = g_array_index(grid->widths, int, cell->column);
        int before = cell->column ? gap : indent, spare = width - text_width(cell->text);
        used = cell->column ? used : 0;
        if (limit && cell->column && used + before + width > limit &&
            indent + FOLD_INDENT + width <= limit && row_goes_on(grid, i)) {
            end_line(out);
            used = 0;
            before = indent + FOLD_INDENT;
        }
        g_string_append_printf(out, "%*s%s%*s", before + (cell->right ? spare : 0), "", cell->text,
                               cell->right ? 0 : spare, "");
        used += before + width;
        if (i + 1 == grid->cells->len || !cell[1].column)
            end_line(out);
    }
}

/* A command in backquotes, or a flag with a quoted value, can be pasted only from one line. */
static GStrv split_outside_commands(const char *text)
{
    if (!strchr(text, '`') && !strstr(text, "='"))
        return g_strsplit(text, " ", -1);
    return g_regex_split_simple(
        "(?:`ckx [a-z_]+ [^`]*:[^`]*`|='(?:[^']|'\\\\'')*')(*SKIP)(*FAIL)| ", text, G_REGEX_RAW, 0);
}

void print_wrapped(GString *out, int width, int indent, int hang, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = text_printable(text, false);
    g_auto(GStrv) words = split_outside_commands(safe);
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
