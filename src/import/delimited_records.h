/* Splits delimited text into records of cells, with RFC 4180's quotes. */
#pragma once

#include "base/error.h"

#define DELIMITED_MAX_COLUMNS 1000

typedef struct {
    const char *next, *end;
    long line;
} TextPlace;

typedef struct {
    TextPlace place, first_row;
    char delimiter;   /* a space stands for any run of blanks; NUL if there is one column */
    GPtrArray *names; /* from column_name; "" for a column without one */
    GPtrArray *cells; /* of the current record, trimmed, less empty ones at its end */
    guint written;    /* its cells with those empty ones */
    long line;        /* where it starts */
    bool quoted;      /* whether the record starts with a quote */
    bool terminated;  /* whether a line end follows it */
    bool commented;   /* whether it starts with # */
    GString *buffer;
} Delimited;

static inline const char *delimited_cell(const Delimited *file, guint column)
{
    return column < file->cells->len ? file->cells->pdata[column] : "";
}

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Reads the record at the file's place, whatever it holds. False at the end, and on an error. */
bool delimited_read_record(Delimited *file, GError **err);
TextPlace delimited_skip_to_line(TextPlace place, long line);
