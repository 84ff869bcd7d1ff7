#include "import/harness/records.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* Every log is searched for these headers, and a log may be long. */
#define MOST_CHATTER_BYTES (1 << 18)
#define DELIMITERS ",;\t|"

/* A spreadsheet's user may have changed the letters' case, or written blanks for underscores. */
static gboolean is_same_name(const void *left, const void *right)
{
    const char *a = left, *b = right;

    while (*a && (g_ascii_tolower(*a) == g_ascii_tolower(*b) || (*a == ' ' && *b == '_'))) {
        a++;
        b++;
    }
    return !*a && !*b;
}

static bool is_header(const Records *records)
{
    for (const char *const *name = records->required; *name; name++) {
        if (!g_ptr_array_find_with_equal_func(records->file.cells, *name, is_same_name, NULL))
            return false;
    }
    return true;
}

/* Leaves the file before the first line that is a header with some delimiter, or at its end. */
static void find_header(Records *records, const char *text)
{
    Delimited *file = &records->file;
    const char *rarest = records->required[g_strv_length((char **)records->required) - 1];
    const char *end = file->place.end;
    g_autofree char *word = g_strndup(rarest, strcspn(rarest, "_"));
    g_autofree char *opening = g_strndup(text, MIN(end - text, MOST_CHATTER_BYTES));

    for (const char *found = opening; (found = strcasestr(found, word));) {
        const char *p = text + (found - opening), *start = p, *stop = p + strcspn(p, "\r\n");
        while (start > text && !is_line_end(start[-1]))
            start--;
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
            file->delimiter = *delimiter;
            file->place = (TextPlace){start, stop, 1};
            if (!delimited_read_record(file, NULL) || !is_header(records))
                continue;
            file->place = (TextPlace){start, end, 1};
            for (p = text; p < start; p++)
                file->place.line += *p == '\n';
            return;
        }
        found += strcspn(found, "\r\n");
    }
    file->place = (TextPlace){end, end, 1};
}

Records records_of(const ImportInput *input, const char *const *required)
{
    Records records = {.file = {.place = {input->text, input->text + input->length, 1},
                                .names = g_ptr_array_new_with_free_func(g_free),
                                .cells = g_ptr_array_new(),
                                .buffer = g_string_new(NULL)},
                       .required = required};

    find_header(&records, input->text);
    return records;
}

void records_clear(Records *records)
{
    g_ptr_array_unref(records->file.names);
    g_ptr_array_unref(records->file.cells);
    g_string_free(records->file.buffer, true);
}

bool records_recognise(const ImportInput *input, const char *const *required)
{
    if (input->json)
        return false;

    g_auto(Records) records = records_of(input, required);
    return records.file.place.next < records.file.place.end;
}

bool records_next(Records *records, Suite *suite)
{
    Delimited *file = &records->file;

    suite->variant = NULL;
    while (!suite->error && delimited_read_record(file, &suite->error)) {
        suite->line = file->line;
        if (is_header(records)) {
            g_ptr_array_set_size(file->names, 0);
            LIST_EACH (const char, cell, file->cells)
                g_ptr_array_add(file->names, g_strdup(cell));
            suite_next_process(suite);
        } else if (!file->cells->len || file->commented || (file->written == 1 && !file->quoted)) {
            continue;
        } else if (file->written < file->names->len || file->cells->len > file->names->len) {
            suite_fail(suite, "it has %u cells, but the header has %u", file->written,
                       file->names->len);
        } else {
            return true;
        }
    }
    return false;
}

const char *records_cell(const Records *records, const char *column)
{
    guint place;

    return g_ptr_array_find_with_equal_func(records->file.names, column, is_same_name, &place)
               ? delimited_cell(&records->file, place)
               : "";
}

double records_number(const Records *records, const char *column)
{
    g_autofree char *text = g_strdelimit(g_strdup(records_cell(records, column)), ",", '.');
    return word_number(text);
}
