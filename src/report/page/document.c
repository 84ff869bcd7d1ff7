#include "report/page/document.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define MOST_SHEET_BYTES ((size_t)160 << 10)
#define MOST_NAME_CHARACTERS 80
/* About what the tags around a cell take. */
#define CELL_OVERHEAD 30

static void block_clear(void *data)
{
    Block *block = data;

    g_clear_pointer(&block->chart, chart_free);
    if (!block->sheet)
        return;
    g_ptr_array_unref(block->sheet->headings);
    g_array_unref(block->sheet->numeric);
    g_array_unref(block->sheet->cells);
    g_free(block->sheet);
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

const char *document_clip(Document *document, const char *text, long characters)
{
    g_autofree char *printable = text_printable(text, true);

    if (g_utf8_strlen(printable, -1) <= characters)
        return document_take(document, g_steal_pointer(&printable));
    *g_utf8_offset_to_pointer(printable, characters) = '\0';
    return document_format(document, "%s…", g_strchomp(printable));
}

void document_add(Document *document, BlockKind kind, const char *text)
{
    Block block = {.kind = kind, .text = text};
    g_array_append_val(document->blocks, block);
}

Chart *document_add_chart(Document *document, ChartKind kind, const char *name, const char *title)
{
    g_autofree char *plain = g_strndup(name, MOST_NAME_CHARACTERS);
    const char *unique = document_format(
        document, "%s", g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._:", '-'));

    for (int number = 2; document_find_chart(document, unique); number++)
        unique = document_format(document, "%s:%d", plain, number);

    Block block = {.kind = BLOCK_CHART, .chart = chart_new(kind, unique, title)};
    g_array_append_val(document->blocks, block);
    return block.chart;
}

Sheet *document_add_sheet(Document *document)
{
    Block block = {.kind = BLOCK_SHEET, .sheet = g_new(Sheet, 1)};

    *block.sheet = (Sheet){.headings = g_ptr_array_new(),
                           .numeric = g_array_new(false, false, sizeof(bool)),
                           .cells = g_array_new(false, false, sizeof(Cell))};
    g_array_append_val(document->blocks, block);
    return block.sheet;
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

cJSON *document_chart_names(const Document *document)
{
    cJSON *names = cJSON_CreateArray();

    for (guint i = 0; i < document->blocks->len; i++) {
        if (document_block(document, i)->chart)
            json_push_text(names, document_block(document, i)->chart->name);
    }
    return names;
}

void sheet_add_column(Sheet *sheet, const char *heading, bool numeric)
{
    g_ptr_array_add(sheet->headings, (void *)heading);
    g_array_append_val(sheet->numeric, numeric);
}

void sheet_add_number(Sheet *sheet, const char *text, double number)
{
    Cell cell = {text ? text : "", number};

    sheet->bytes += CELL_OVERHEAD;
    for (const char *p = cell.text; *p; p++)
        sheet->bytes += strchr("<>&\"'", *p) ? strlen("&#60;") : 1;
    g_array_append_val(sheet->cells, cell);
}

void sheet_add_text(Sheet *sheet, const char *text)
{
    sheet_add_number(sheet, text, NAN);
}

guint sheet_columns(const Sheet *sheet)
{
    return sheet->headings->len ? sheet->headings->len : 2;
}

guint sheet_rows(const Sheet *sheet)
{
    return sheet->cells->len / sheet_columns(sheet);
}

bool sheet_is_full(const Sheet *sheet)
{
    return sheet_rows(sheet) >= MOST_SHEET_ROWS || sheet->bytes >= MOST_SHEET_BYTES;
}
