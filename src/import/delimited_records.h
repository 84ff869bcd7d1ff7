/* Splits a sheet's text into records of cells, with RFC 4180's quotes. */
#pragma once

#include "import/delimited.h"

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Reads the record at the sheet's place, whatever it holds. False at the end, and on an error. */
bool sheet_read_record(Sheet *sheet, GError **err);
SheetPlace sheet_skip_to_line(SheetPlace place, long line);
