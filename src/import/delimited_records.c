#include "import/delimited_records.h"

#include <string.h>

#include "base/text.h"

static bool is_delimiter(const Delimited *file, char c)
{
    return c == file->delimiter || (file->delimiter == ' ' && c == '\t');
}

static const char *skip_padding(const Delimited *file, const char *p)
{
    while (p < file->place.end && (*p == ' ' || (*p == '\t' && file->delimiter != '\t')))
        p++;
    return p;
}

static const char *skip_line_end(TextPlace *place, const char *p)
{
    place->line++;
    /* Python's csv module writes this on Windows. */
    if (text_after(p, "\r\r\n"))
        return p + 3;
    return p + 1 + (*p == '\r' && p + 1 < place->end && p[1] == '\n');
}

/* From after the opening quote to after the closing one; NULL if there is none. */
static const char *read_quoted(Delimited *file, const char *p)
{
    while (p < file->place.end) {
        if (is_line_end(*p)) {
            g_string_append_c(file->buffer, '\n');
            p = skip_line_end(&file->place, p);
            continue;
        }
        if (*p == '"' && (++p == file->place.end || *p != '"'))
            return p;
        g_string_append_c(file->buffer, *p++);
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

static void split_buffer(Delimited *file)
{
    char *cell = file->buffer->str;

    for (guint i = 0; i < file->written; i++) {
        size_t length = strlen(cell);
        g_ptr_array_add(file->cells, trim(cell));
        cell += length + 1;
    }
    while (file->cells->len && !*delimited_cell(file, file->cells->len - 1))
        g_ptr_array_set_size(file->cells, (gint)file->cells->len - 1);
}

/* Markdown's code fences and rules, which come along when a table is pasted. */
static bool is_decoration(const Delimited *file)
{
    for (guint i = 0; i < file->cells->len; i++) {
        const char *cell = delimited_cell(file, i);
        if (!text_after(cell, "```") && *cell && (strlen(cell) < 3 || cell[strspn(cell, "-=:+")]))
            return false;
    }
    return true;
}

bool delimited_read_record(Delimited *file, GError **err)
{
    const char *p = skip_padding(file, file->place.next), *end = file->place.end;

    if (p == end)
        return false;
    g_string_truncate(file->buffer, 0);
    g_ptr_array_set_size(file->cells, 0);
    file->line = file->place.line;
    file->commented = *p == '#';
    file->quoted = *p == '"';
    for (file->written = 1;; file->written++) {
        if (p < end && *p == '"' && !(p = read_quoted(file, p + 1)))
            return fail(err, "line %ld: a quote is opened and never closed", file->line);

        const char *start = p;
        while (p < end && !is_line_end(*p) && !is_delimiter(file, *p))
            p++;
        g_string_append_c(g_string_append_len(file->buffer, start, p - start), '\0');
        if (p == end || is_line_end(*p))
            break;
        if (file->written == DELIMITED_MAX_COLUMNS)
            return fail(err, "line %ld has more than %d columns, which is the limit", file->line,
                        DELIMITED_MAX_COLUMNS);
        p = skip_padding(file, p + 1);
    }
    file->terminated = p < end;
    file->place.next = p < end ? skip_line_end(&file->place, p) : p;
    split_buffer(file);
    if (is_decoration(file))
        g_ptr_array_set_size(file->cells, 0);
    return true;
}

TextPlace delimited_skip_to_line(TextPlace place, long line)
{
    while (place.line < line && place.next < place.end)
        place.next = is_line_end(*place.next) ? skip_line_end(&place, place.next) : place.next + 1;
    return place;
}
