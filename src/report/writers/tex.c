#include "report/writers/tex.h"

#include <string.h>

#include "base/text.h"
#include "report/grid.h"
#include "report/writers/tex_text.h"

/* In characters. */
#define WIDEST_UNWRAPPED 28
#define NOTE_WIDTH 54
/* In ems of \small text. A column is one of a page's two. */
#define CHARACTER_EMS 0.44
#define GAP_EMS 0.9
#define LEAST_WRAPPED_EMS 4.5
#define COLUMN_EMS 26
/* Of the line's width, for all the columns that wrap. */
#define WRAPPED_SHARE 0.3

static int longest_in(const TextTable *table, guint column)
{
    int longest = text_width(column_at(table, column)->heading);

    for (guint row = 0; row < count_rows(table); row++)
        longest = MAX(longest, text_width(cell_at(table, row, column)->text));
    return longest;
}

/* The columns that wrap share what the others leave of the line, unless that may be too little. */
static char *wrapped_column(const TextTable *table, const bool *wrapped)
{
    double taken = 0;
    guint count = 0;

    for (guint c = 0; c < count_columns(table); c++) {
        count += wrapped[c];
        taken += (c ? GAP_EMS : 0) + (wrapped[c] ? 0 : longest_in(table, c) * CHARACTER_EMS);
    }
    count = MAX(count, 1);
    return taken + count * LEAST_WRAPPED_EMS <= COLUMN_EMS
               ? g_strdup_printf("p{\\dimexpr(\\linewidth-%.1fem)/%u\\relax}", taken, count)
               : g_strdup_printf("p{%.2f\\linewidth}", WRAPPED_SHARE / count);
}

/* \raggedright takes \\ for itself, which does no harm since the last column is of numbers. */
static void write_cell(GString *out, const char *text, guint column, bool wrapped)
{
    g_string_append(out, column ? " & " : "");
    g_string_append(out, wrapped ? "\\raggedright " : "");
    append_tex_text(out, text, wrapped);
}

static void write_rows(GString *out, const TextTable *table)
{
    guint columns = count_columns(table);
    g_autofree bool *wrapped = g_new0(bool, columns);

    for (guint c = 0; c < columns; c++)
        wrapped[c] = !(column_at(table, c)->style & COLUMN_NUMERIC) &&
                     longest_in(table, c) > WIDEST_UNWRAPPED;

    g_autofree char *paragraph = wrapped_column(table, wrapped);
    g_string_append(out, "\\begin{tabular}{@{}");
    for (guint c = 0; c < columns; c++) {
        if (wrapped[c])
            g_string_append(out, paragraph);
        else
            g_string_append_c(out, column_at(table, c)->style & COLUMN_NUMERIC ? 'r' : 'l');
    }
    g_string_append(out, "@{}}\n\\toprule\n");
    for (guint c = 0; c < columns; c++)
        write_cell(out, column_at(table, c)->heading, c, wrapped[c]);
    g_string_append(out, " \\\\\n\\midrule\n");
    for (guint row = 0; row < count_rows(table); row++) {
        for (guint c = 0; c < columns; c++)
            write_cell(out, cell_at(table, row, c)->text, c, wrapped[c]);
        g_string_append(out, " \\\\\n");
    }
    g_string_append(out, "\\bottomrule\n");
}

/* Only TeX knows the table's width, so the lines are short enough for a narrow one. */
static void write_note(GString *out, const char *text, guint columns)
{
    g_autoptr(GString) wrapped = g_string_new(NULL);

    print_wrapped(wrapped, NOTE_WIDTH, 0, 0, "%s", text);

    g_auto(GStrv) lines = text_split(wrapped->str, "\n");
    for (char **line = lines; *line; line++) {
        g_string_append_printf(out, "\\multicolumn{%u}{@{}l@{}}{\\footnotesize ", columns);
        append_tex_text(out, *line, false);
        g_string_append(out, "} \\\\\n");
    }
}

void write_tex(GString *out, const Document *document)
{
    const TextTable *table = document_block(document, 0)->table;
    g_autoptr(GString) body = g_string_new(NULL);

    if (document->title) {
        g_string_append(body, "\\begin{table}\n\\centering\n\\caption{");
        append_tex_text(body, document->title, false);
        g_string_append(body, "}\n");
    }
    g_string_append(body, "\\begingroup\\small\\setlength{\\tabcolsep}{4pt}%\n");
    write_rows(body, table);
    for (guint i = 1; i < document->blocks->len; i++)
        write_note(body, document_block(document, i)->text, count_columns(table));
    g_string_append(body, "\\end{tabular}\\endgroup%\n");
    if (document->title)
        g_string_append(body, "\\end{table}\n");

    g_string_append(out, "% For \\input, with \\usepackage{booktabs}.\n");
    if (strstr(body->str, TEX_CHARACTER))
        g_string_append(out, TEX_CHARACTER_DEFINITION);
    g_string_append(out, body->str);
}
