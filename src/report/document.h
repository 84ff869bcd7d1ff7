/*
 * What is said of findings, apart from its format. A document owns its tables and charts. Its text
 * is its own or that of the findings, which must outlive it, and is never markup: writers escape
 * it.
 */
#pragma once

#include "report/chart/chart.h"

typedef struct {
    const char *text;
    double number; /* what it sorts by; NaN: by its text */
} Cell;

enum {
    COLUMN_TEXT = 0,
    COLUMN_NUMERIC = 1,
    COLUMN_UNTITLED = 2, /* a terminal leaves its heading out */
};

typedef struct {
    const char *heading;
    int style;
} Column;

/* How a terminal lays a table out. */
typedef enum {
    LAYOUT_GRID,
    LAYOUT_SPLIT,         /* numeric columns that do not fit go on in another grid */
    LAYOUT_LINES,         /* each row by the table's `line` */
    LAYOUT_GRID_OR_LINES, /* the latter, if the grid is too wide */
} TableLayout;

typedef struct {
    GArray *columns; /* none: a list of names and values */
    GArray *cells;   /* row by row */
    TableLayout layout;
    const char *line; /* such as "{0}: {1} → {2}", with the cells by their numbers */
    size_t bytes, most_bytes;
    guint most_rows;
} TextTable;

typedef enum {
    BLOCK_HEADING,
    BLOCK_SUBHEADING,
    BLOCK_FOLD, /* a heading; in HTML, what follows is out of sight until it is asked for */
    BLOCK_FOLD_END,
    BLOCK_PARAGRAPH,
    BLOCK_CAUTION,
    BLOCK_REMARK, /* small print */
    BLOCK_ITEM,   /* of a list */
    BLOCK_CODE,
    BLOCK_CHART,
    BLOCK_TABLE,
    BLOCK_GAP, /* an empty line in a terminal, if anything follows */
} BlockKind;

typedef struct {
    BlockKind kind;
    const char *text;
    Chart *chart;
    TextTable *table;
    bool preface;     /* a page has it above the headline; such blocks come first */
    int indent, hang; /* in a terminal: of the first line, and of the others */
} Block;

typedef struct {
    const char *title, *headline; /* a terminal shows neither */
    GArray *blocks;
    GStringChunk *strings;
} Document;

Document *document_new(void);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* These give text that lasts as long as the document. `document_take` frees its argument. */
const char *document_format(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *document_take(Document *document, char *text);

/* The block is valid until the next is added. */
Block *document_add(Document *document, BlockKind kind, const char *text);
/* The chart's name is made unique, and easy to type. */
Chart *document_add_chart(Document *document, ChartKind kind, const char *name, const char *title);
TextTable *document_add_table(Document *document, guint most_rows, size_t most_bytes);
/* The first chart if `name` is NULL. */
const Chart *document_find_chart(const Document *document, const char *name);
GStrv document_chart_names(const Document *document);

void add_column(TextTable *table, const char *heading, int style);
void add_columns(TextTable *table, const char *const *headings, int style);
void add_cell(TextTable *table, const char *text);
void add_number(TextTable *table, const char *text, double number);
guint count_columns(const TextTable *table);
guint count_rows(const TextTable *table);
/* Whether it has reached either bound. Its bytes are about those of its HTML. */
bool is_full(const TextTable *table);

static inline const Column *column_at(const TextTable *table, guint column)
{
    return &g_array_index(table->columns, Column, column);
}

static inline const Cell *cell_at(const TextTable *table, guint row, guint column)
{
    return &g_array_index(table->cells, Cell, row * count_columns(table) + column);
}

static inline Block *document_block(const Document *document, guint index)
{
    return &g_array_index(document->blocks, Block, index);
}
