#include <string.h>

#include "base/text.h"
#include "report/writers/html.h"
#include "report/writers/markdown.h"
#include "report/writers/terminal.h"
#include "suites.h"

static void check_terminal(const Document *document, int width, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);

    write_terminal(out, document, width);
    g_assert_cmpstr(out->str, ==, expected);
}

static TextTable *add_sample_table(Document *document)
{
    TextTable *table = document_add_table(document, G_MAXUINT, G_MAXSIZE);

    add_column(table, "k", COLUMN_TEXT);
    add_column(table, "first", COLUMN_NUMERIC);
    add_column(table, "second", COLUMN_NUMERIC);
    for (const char *const *cell = WORDS("a", "1", "2", "bb", "30", "40"); *cell; cell++)
        add_cell(table, *cell);
    return table;
}

static void gaps_merge_and_need_something_after_them(void)
{
    g_autoptr(Document) document = document_new();

    document_add(document, BLOCK_PARAGRAPH, "one two three");
    document_add(document, BLOCK_GAP, NULL);
    document_add(document, BLOCK_HEADING, "Heading");
    document_add(document, BLOCK_GAP, NULL);
    document_add(document, BLOCK_ITEM, "four five six");
    document_add(document, BLOCK_CODE, "never wrapped at all");
    document_add(document, BLOCK_GAP, NULL);
    check_terminal(document, 11,
                   "one two\n  three\n\nHeading\n  four five\n    six\nnever wrapped at all\n");
}

static void a_table_gives_way_to_a_narrow_terminal(void)
{
    g_autoptr(Document) document = document_new();
    TextTable *table = add_sample_table(document);

    check_terminal(document, 21,
                   "  k    first   second\n  a        1        2\n  bb      30       40\n");
    table->layout = LAYOUT_GRID_OR_LINES;
    table->line = "{0}\n{2} after {1}";
    check_terminal(document, 19, "  k   first  second\n  a       1       2\n  bb     30      40\n");
    check_terminal(document, 18, "  a\n      2 after 1\n  bb\n      40 after 30\n");
    table->layout = LAYOUT_SPLIT;
    check_terminal(document, 18,
                   "  k    first\n  a        1\n  bb      30\n\n"
                   "  k    second\n  a         2\n  bb       40\n");
}

static void text_stays_text_in_every_writer(void)
{
    g_autoptr(Document) document = document_new();
    g_autoptr(GString) html = g_string_new(NULL), markdown = g_string_new(NULL);
    TextTable *table = document_add_table(document, G_MAXUINT, G_MAXSIZE);

    document->title = document->headline = "title";
    table->layout = LAYOUT_LINES;
    table->line = "{0}";
    add_column(table, "name", COLUMN_TEXT);
    add_cell(table, "{0}|%s");
    document_add(document, BLOCK_ITEM, "<b>*\033[31m");
    check_terminal(document, 80, "  {0}|%s\n  <b>*\\x1b[31m\n");
    write_markdown(markdown, document, NULL);
    g_assert_nonnull(strstr(markdown->str, "| {0}\\|%s |\n\n- \\<b\\>\\*\\\\x1b\\[31m\n"));
    write_html(html, document);
    g_assert_nonnull(strstr(html->str, "<ul>\n<li>&#60;b&#62;*\\x1b[31m</li>\n</ul>\n</main>"));
}

static void a_table_fills_up_with_rows_or_bytes(void)
{
    g_autoptr(Document) document = document_new();
    TextTable *by_rows = document_add_table(document, 2, G_MAXSIZE),
              *by_bytes = document_add_table(document, G_MAXUINT, 500);
    g_autofree char *text = g_strnfill(50, '<'); /* 250 bytes as HTML */

    add_column(by_rows, "", COLUMN_TEXT);
    for (int rows = 1; rows <= 2; rows++) {
        add_cell(by_rows, text);
        add_cell(by_bytes, text);
        g_assert_cmpint(is_full(by_rows), ==, rows == 2);
        g_assert_cmpint(is_full(by_bytes), ==, rows == 2);
    }
}

static void charts_get_plain_and_distinct_names(void)
{
    g_autoptr(Document) document = document_new();

    document_add_chart(document, CHART_BARS, "means:a b", "");
    document_add_chart(document, CHART_BARS, "means:a\"b", "");

    g_auto(GStrv) names = document_chart_names(document);
    g_assert_cmpstrv(names, WORDS("means:a-b", "means:a-b:2"));
}

UNIT_SUITE()
{
    g_test_add_func("/writers/gaps", gaps_merge_and_need_something_after_them);
    g_test_add_func("/writers/narrow", a_table_gives_way_to_a_narrow_terminal);
    g_test_add_func("/writers/text", text_stays_text_in_every_writer);
    g_test_add_func("/writers/bounded", a_table_fills_up_with_rows_or_bytes);
    g_test_add_func("/writers/chart_names", charts_get_plain_and_distinct_names);
}
