/* What a report says, apart from its format. The document owns all its text and charts. */
#pragma once

#include "report/chart/chart.h"

#define MOST_SHEET_ROWS 500

typedef struct {
    const char *text;
    double number; /* what it sorts by; NaN: by its text */
} Cell;

typedef struct {
    GPtrArray *headings; /* none: a list of facts, as name and value */
    GArray *numeric;     /* of bool, for each column */
    GArray *cells;       /* row by row */
    size_t bytes;
} Sheet;

typedef enum {
    BLOCK_HEADING,
    BLOCK_SUBHEADING,
    BLOCK_PARAGRAPH,
    BLOCK_REMARK, /* small print */
    BLOCK_CAUTION,
    BLOCK_CODE,
    BLOCK_CHART,
    BLOCK_SHEET,
    BLOCK_FOLD, /* what follows is out of sight until it is asked for */
    BLOCK_FOLD_END,
} BlockKind;

typedef struct {
    BlockKind kind;
    const char *text;
    Chart *chart;
    Sheet *sheet;
} Block;

typedef struct {
    const char *title, *headline;
    GArray *blocks;
    GStringChunk *strings;
} Document;

Document *document_new(void);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* These give text that lasts as long as the document. `document_take` frees its argument. */
const char *document_format(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *document_take(Document *document, char *text);
/* At most this many characters, and then an ellipsis. */
const char *document_clip(Document *document, const char *text, long characters);

/* The text must last as long as the document. */
void document_add(Document *document, BlockKind kind, const char *text);
/* The chart's name is made unique, and easy to type. */
Chart *document_add_chart(Document *document, ChartKind kind, const char *name, const char *title);
Sheet *document_add_sheet(Document *document);
/* The first chart if `name` is NULL. */
const Chart *document_find_chart(const Document *document, const char *name);
cJSON *document_chart_names(const Document *document);

void sheet_add_column(Sheet *sheet, const char *heading, bool numeric);
void sheet_add_text(Sheet *sheet, const char *text);
void sheet_add_number(Sheet *sheet, const char *text, double number);
guint sheet_columns(const Sheet *sheet);
guint sheet_rows(const Sheet *sheet);
/* Whether it has as many rows, or as much text, as a page should carry. */
bool sheet_is_full(const Sheet *sheet);

static inline const Cell *sheet_cell(const Sheet *sheet, guint row, guint column)
{
    return &g_array_index(sheet->cells, Cell, row * sheet_columns(sheet) + column);
}

static inline const Block *document_block(const Document *document, guint index)
{
    return &g_array_index(document->blocks, Block, index);
}
