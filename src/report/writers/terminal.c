#include "report/writers/terminal.h"

#include "base/text.h"
#include "report/grid.h"

#define WIDE_GAP 3
#define NARROW_GAP 2
#define DETAIL_INDENT 4

/* The numeric columns from `from` up to `to`, and all the others. */
static Grid *lay_out(const TextTable *table, guint from, guint to)
{
    Grid *grid = grid_new();
    bool headed = false;

    for (guint i = 0; i < table->columns->len; i++)
        headed = headed || !(column_at(table, i)->style & COLUMN_UNTITLED);
    for (guint row = !headed; row <= count_rows(table); row++) {
        grid_row(grid);
        for (guint i = 0; i < table->columns->len; i++) {
            const Column *column = column_at(table, i);
            const char *text = row                               ? cell_at(table, row - 1, i)->text
                               : column->style & COLUMN_UNTITLED ? ""
                                                                 : column->heading;
            if (!(column->style & COLUMN_NUMERIC))
                grid_left(grid, text);
            else if (i >= from && i < to)
                grid_right(grid, text);
        }
    }
    return grid;
}

static bool fits(const Block *block, guint from, guint to, int width)
{
    g_autoptr(Grid) grid = lay_out(block->table, from, to);
    return block->indent + grid_width(grid, NARROW_GAP) <= width;
}

static void write_grid(GString *out, const Block *block, guint from, guint to, int width)
{
    g_autoptr(Grid) grid = lay_out(block->table, from, to);
    bool roomy = block->indent + grid_width(grid, WIDE_GAP) <= width;

    grid_print(grid, out, block->indent, roomy ? WIDE_GAP : NARROW_GAP);
}

static void write_split(GString *out, const Block *block, int width)
{
    guint count = block->table->columns->len, from = 0;

    while (from < count && !(column_at(block->table, from)->style & COLUMN_NUMERIC))
        from++;
    for (guint to = from + 1; from < count; from = to++) {
        while (to < count && fits(block, from, to + 1, width))
            to++;
        write_grid(out, block, from, to, width);
        g_string_append(out, to < count ? "\n" : "");
    }
}

/* Of a row that takes several lines, those after the first are set in further. */
static void write_line(GString *out, const Block *block, guint row, int width)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (const char *p = block->table->line; *p; p += *p == '{' ? 3 : 1) {
        if (*p == '{')
            g_string_append(text, cell_at(block->table, row, p[1] - '0')->text);
        else
            g_string_append_c(text, *p);
    }

    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        int further = line == lines ? 0 : DETAIL_INDENT;
        print_wrapped(out, width, block->indent + further, block->hang + further, "%s", *line);
    }
}

static void write_table(GString *out, const Block *block, int width)
{
    const TextTable *table = block->table;
    guint columns = table->columns->len;

    if (!columns) {
        for (guint row = 0; row < count_rows(table); row++) {
            g_string_append(out, row ? "\n" : "");
            print_wrapped(out, width, 0, 2, "%s", cell_at(table, row, 0)->text);
            print_wrapped(out, width, 2, 2, "%s", cell_at(table, row, 1)->text);
        }
    } else if (table->layout == LAYOUT_LINES ||
               (table->layout == LAYOUT_GRID_OR_LINES && !fits(block, 0, columns, width))) {
        for (guint row = 0; row < count_rows(table); row++)
            write_line(out, block, row, width);
    } else if (table->layout == LAYOUT_SPLIT) {
        write_split(out, block, width);
    } else {
        write_grid(out, block, 0, columns, width);
    }
}

void write_terminal(GString *out, const Document *document, int width)
{
    bool gap = false, after_heading = false;

    for (guint i = 0; i < document->blocks->len; i++) {
        const Block *block = document_block(document, i);
        bool heading = block->text && block->kind <= BLOCK_FOLD;

        gap = gap || heading || block->kind == BLOCK_GAP;
        if (!block->text && !block->table)
            continue;
        g_string_append(out, gap && !after_heading ? "\n" : "");
        if (block->table)
            write_table(out, block, width);
        else if (block->kind == BLOCK_CODE) /* never wrapped, so that it can be copied */
            print_wrapped(out, G_MAXINT, block->indent, 0, "%s", block->text);
        else
            print_wrapped(out, width, block->indent, block->hang, "%s", block->text);
        gap = false;
        after_heading = heading;
    }
}
