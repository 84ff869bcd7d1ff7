#include "import/delimited_records.h"

#include <string.h>

#include "base/text.h"

static bool is_delimiter(const Sheet *sheet, char c)
{
    return c == sheet->delimiter || (sheet->delimiter == ' ' && c == '\t');
}

static const char *skip_padding(const Sheet *sheet, const char *p)
{
    while (p < sheet->place.end && (*p == ' ' || (*p == '\t' && sheet->delimiter != '\t')))
        p++;
    return p;
}

static const char *skip_line_end(SheetPlace *place, const char *p)
{
    place->line++;
    /* Python's csv module writes this on Windows. */
    if (text_after(p, "\r\r\n"))
        return p + 3;
    return p + 1 + (*p == '\r' && p + 1 < place->end && p[1] == '\n');
}

/* From after the opening quote to after the closing one; NULL if there is none. */
static const char *read_quoted(Sheet *sheet, const char *p)
{
    while (p < sheet->place.end) {
        if (is_line_end(*p)) {
            g_string_append_c(sheet->buffer, '\n');
            p = skip_line_end(&sheet->place, p);
            continue;
        }
        if (*p == '"' && (++p == sheet->place.end || *p != '"'))
            return p;
        g_string_append_c(sheet->buffer, *p++);
    }
    return NULL;
}

static char *trim(char *cell)
{
    g_strstrip(cell);
    while (text_after(cell, "\u00a0") || text_after(cell, "\ufeff"))
        cell = g_utf8_next_char(cell);
    while (g_str_has_suffix(cell, "\u00a0"))
        cell[strlen(cell) - 2] = '\0';
    return cell;
}

static void split_buffer(Sheet *sheet)
{
    char *cell = sheet->buffer->str;

    for (guint i = 0; i < sheet->written; i++) {
        size_t length = strlen(cell);
        g_ptr_array_add(sheet->cells, trim(cell));
        cell += length + 1;
    }
    while (sheet->cells->len && !*sheet_cell(sheet, sheet->cells->len - 1))
        g_ptr_array_set_size(sheet->cells, (gint)sheet->cells->len - 1);
}

/* Markdown's code fences and rules, which come along when a table is pasted. */
static bool is_decoration(const Sheet *sheet)
{
    for (guint i = 0; i < sheet->cells->len; i++) {
        const char *cell = sheet_cell(sheet, i);
        if (!text_after(cell, "```") && *cell && (strlen(cell) < 3 || cell[strspn(cell, "-=:+")]))
            return false;
    }
    return true;
}

bool sheet_read_record(Sheet *sheet, GError **err)
{
    const char *p = skip_padding(sheet, sheet->place.next), *end = sheet->place.end;

    if (p == end)
        return false;
    g_string_truncate(sheet->buffer, 0);
    g_ptr_array_set_size(sheet->cells, 0);
    sheet->line = sheet->place.line;
    sheet->commented = *p == '#';
    sheet->quoted = *p == '"';
    for (sheet->written = 1;; sheet->written++) {
        if (p < end && *p == '"' && !(p = read_quoted(sheet, p + 1)))
            return fail(err, "line %ld: a quote is opened and never closed", sheet->line);

        const char *start = p;
        while (p < end && !is_line_end(*p) && !is_delimiter(sheet, *p))
            p++;
        g_string_append_c(g_string_append_len(sheet->buffer, start, p - start), '\0');
        if (p == end || is_line_end(*p))
            break;
        if (sheet->written == SHEET_MAX_COLUMNS)
            return fail(err, "line %ld has more than %d columns, which is the limit", sheet->line,
                        SHEET_MAX_COLUMNS);
        p = skip_padding(sheet, p + 1);
    }
    sheet->terminated = p < end;
    sheet->place.next = p < end ? skip_line_end(&sheet->place, p) : p;
    split_buffer(sheet);
    if (is_decoration(sheet))
        g_ptr_array_set_size(sheet->cells, 0);
    return true;
}

SheetPlace sheet_skip_to_line(SheetPlace place, long line)
{
    while (place.line < line && place.next < place.end)
        place.next = is_line_end(*place.next) ? skip_line_end(&place, place.next) : place.next + 1;
    return place;
}
