#include "report/document.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define MOST_NAME_CHARACTERS 80
/* About what the tags around a cell take. */
#define CELL_OVERHEAD 30

static void block_clear(void *data)
{
    Block *block = data;

    g_clear_pointer(&block->chart, chart_free);
    if (!block->table)
        return;
    g_array_unref(block->table->columns);
    g_array_unref(block->table->cells);
    g_free(block->table);
}

Document *document_new(void)
{
    Document *document = g_new0(Document, 1);

    document->blocks = g_array_new(false, false, sizeof(Block));
    g_array_set_clear_func(document->blocks, block_clear);
    document->strings = g_string_chunk_new(1 << 16);
    return document;
}

void document_free(Document *document)
{
    g_array_unref(document->blocks);
    g_string_chunk_free(document->strings);
    g_free(document);
}

const char *document_take(Document *document, char *text)
{
    g_autofree char *owned = text;
    return owned ? g_string_chunk_insert(document->strings, owned) : NULL;
}

const char *document_format(Document *document, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return document_take(document, text);
}

Block *document_add(Document *document, BlockKind kind, const char *text)
{
    bool indented = kind == BLOCK_REMARK || kind == BLOCK_ITEM || kind == BLOCK_TABLE;
    Block block = {.kind = kind,
                   .text = text,
                   .indent = indented ? 2 : 0,
                   .hang = kind == BLOCK_ITEM || kind == BLOCK_TABLE ? 4 : 2};

    g_array_append_val(document->blocks, block);
    return document_block(document, document->blocks->len - 1);
}

Chart *document_add_chart(Document *document, ChartKind kind, const char *name, const char *title)
{
    g_autofree char *plain = g_strndup(name, MOST_NAME_CHARACTERS);
    const char *unique = document_format(
        document, "%s", g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._:", '-'));

    for (int number = 2; document_find_chart(document, unique); number++)
        unique = document_format(document, "%s:%d", plain, number);
    return document_add(document, BLOCK_CHART, NULL)->chart = chart_new(kind, unique, title);
}

TextTable *document_add_table(Document *document, guint most_rows, size_t most_bytes)
{
    TextTable *table = g_new(TextTable, 1);

    *table = (TextTable){.columns = g_array_new(false, false, sizeof(Column)),
                         .cells = g_array_new(false, false, sizeof(Cell)),
                         .most_rows = most_rows,
                         .most_bytes = most_bytes};
    return document_add(document, BLOCK_TABLE, NULL)->table = table;
}

const Chart *document_find_chart(const Document *document, const char *name)
{
    for (guint i = 0; i < document->blocks->len; i++) {
        const Chart *chart = document_block(document, i)->chart;
        if (chart && (!name || text_equal(chart->name, name)))
            return chart;
    }
    return NULL;
}

GStrv document_chart_names(const Document *document)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    for (guint i = 0; i < document->blocks->len; i++) {
        if (document_block(document, i)->chart)
            g_strv_builder_add(names, document_block(document, i)->chart->name);
    }
    return g_strv_builder_end(names);
}

void add_column(TextTable *table, const char *heading, int style)
{
    Column column = {heading, style};
    g_array_append_val(table->columns, column);
}

void add_columns(TextTable *table, const char *const *headings, int style)
{
    while (*headings)
        add_column(table, *headings++, style);
}

void add_number(TextTable *table, const char *text, double number)
{
    Cell cell = {text ? text : "", number};

    table->bytes += CELL_OVERHEAD;
    for (const char *p = cell.text; *p; p++)
        table->bytes += strchr("<>&\"'", *p) ? strlen("&#60;") : 1;
    g_array_append_val(table->cells, cell);
}

void add_cell(TextTable *table, const char *text)
{
    add_number(table, text, NAN);
}

guint count_columns(const TextTable *table)
{
    return table->columns->len ? table->columns->len : 2;
}

guint count_rows(const TextTable *table)
{
    return table->cells->len / count_columns(table);
}

bool is_full(const TextTable *table)
{
    return count_rows(table) >= table->most_rows || table->bytes >= table->most_bytes;
}
