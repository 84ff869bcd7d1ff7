/* Delimited text as named columns and rows of cells. */
#pragma once

#include "import/importer.h"

#define SHEET_MAX_COLUMNS 1000

typedef struct {
    const char *next, *end;
    long line;
} SheetPlace;

typedef struct {
    SheetPlace place, first_row;
    char delimiter;   /* a space stands for any run of blanks; NUL if there is one column */
    GPtrArray *names; /* from column_name; "" for a column without one */
    GPtrArray *cells; /* of the current record, trimmed, less empty ones at its end */
    guint written;    /* its cells with those empty ones */
    long line;        /* where it starts */
    long preamble;    /* the first line above the header that holds a number, or 0 */
    bool quoted;      /* whether the record starts with a quote */
    bool terminated;  /* whether a line end follows it */
    bool commented;   /* whether it starts with # */
    GString *buffer;
} Sheet;

/* The text is UTF-8, and must outlive the sheet. */
Sheet *sheet_open(const char *text, size_t length, const ImportOptions *options, GError **err);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Moves to the next record that is no blank, comment or copy of the header. False at the end. */
bool sheet_next(Sheet *sheet, GError **err);
void sheet_rewind(Sheet *sheet);

static inline const char *sheet_cell(const Sheet *sheet, guint column)
{
    return column < sheet->cells->len ? sheet->cells->pdata[column] : "";
}
