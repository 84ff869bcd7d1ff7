#include "import/delimited.h"

#include <string.h>

#include "base/text.h"
#include "import/cell.h"
#include "import/delimited_layout.h"
#include "import/delimited_records.h"

#define END_OF_FILE_MARK '\x1a'

/* Excel's first line "sep=;" names the delimiter. */
static bool take_delimiter(Sheet *sheet, SheetPlace *from, const char *given, GError **err)
{
    const char *declared = text_after(from->next, "sep=");

    if (declared && *declared && is_line_end(declared[1])) {
        sheet->delimiter = *declared;
        *from = sheet_skip_to_line(*from, 2);
    }
    if (!given)
        return true;
    given = text_equal(given, "tab") || text_equal(given, "\\t") ? "\t"
            : text_equal(given, "space")                         ? " "
                                                                 : given;
    sheet->delimiter = *given;
    return strlen(given) == 1 ||
           fail_usage(err, "--delimiter takes one character, tab or space, not \"%s\"", given);
}

static bool add_name(Sheet *sheet, const char *heading, GError **err)
{
    char *name = column_name(heading);
    guint twin;
    bool repeated =
        *name && g_ptr_array_find_with_equal_func(sheet->names, name, g_str_equal, &twin);

    g_ptr_array_add(sheet->names, name);
    return !repeated || fail(err,
                             "line %ld: columns %u and %u are both called \"%s\"; rename them with "
                             "--header=%ld --columns=NAME,...",
                             sheet->line, twin + 1, sheet->names->len, name, sheet->line);
}

static bool read_names(Sheet *sheet, GStrv given, bool has_header, GError **err)
{
    GStrv names = given ? given : (char *[]){NULL};
    g_autoptr(GError) fault = NULL;

    if (!*names && sheet_has_row_names(sheet))
        g_ptr_array_add(sheet->names, g_strdup(""));
    if (has_header && !sheet_read_record(sheet, &fault))
        return fail(err, "%s", fault ? fault->message : "it ends before the header's line");
    for (char **name = names; *name; name++) {
        if (!add_name(sheet, *name, err))
            return false;
    }
    for (guint i = 0; !*names && i < sheet->cells->len; i++) {
        const char *heading = sheet_cell(sheet, i) + (!i && sheet->commented);
        bool is_lone_hash = !*heading && !i && sheet->commented && sheet->delimiter == ' ';
        if (!is_lone_hash && !add_name(sheet, heading, err))
            return false;
    }
    return sheet->names->len || fail(err, "line %ld has no names", sheet->line);
}

Sheet *sheet_open(const char *text, size_t length, const ImportOptions *options, GError **err)
{
    g_autoptr(Sheet) sheet = g_new(Sheet, 1);
    SheetPlace from = {text, text + length - (length && text[length - 1] == END_OF_FILE_MARK), 1};
    GStrv columns = options->columns;
    int header = options->header;

    *sheet = (Sheet){.names = g_ptr_array_new_with_free_func(g_free),
                     .cells = g_ptr_array_new(),
                     .buffer = g_string_new(NULL)};
    if (!take_delimiter(sheet, &from, options->delimiter, err))
        return NULL;
    from = sheet_skip_to_line(from, header);
    if (!sheet->delimiter)
        sheet_choose_delimiter(sheet, from, header || columns);
    sheet->place = from;
    if ((!header && !columns && !sheet_move_to_header(sheet, from, err)) ||
        !read_names(sheet, columns, header || !columns, err))
        return NULL;
    sheet->first_row = sheet->place;
    return g_steal_pointer(&sheet);
}

void sheet_free(Sheet *sheet)
{
    g_ptr_array_unref(sheet->names);
    g_ptr_array_unref(sheet->cells);
    g_string_free(sheet->buffer, true);
    g_free(sheet);
}

/* Logs that were appended to or joined have their header again. */
static bool repeats_header(const Sheet *sheet)
{
    for (guint i = sheet->names->len; i-- > 0;) {
        const char *cell = sheet_cell(sheet, i), *name = sheet->names->pdata[i];
        if (g_ascii_isalnum(*cell) && g_ascii_tolower(*cell) != *name)
            return false;

        g_autofree char *spelled = column_name(cell);
        if (!text_equal(spelled, name))
            return false;
    }
    return true;
}

/* "#3" and "#N/A" can start a row. */
static bool is_comment(const Sheet *sheet)
{
    const char *first = sheet_cell(sheet, 0);

    return sheet->commented && !cell_is_missing(first) &&
           (!g_ascii_isalnum(first[1]) || sheet->written < MAX(2, sheet->names->len));
}

bool sheet_next(Sheet *sheet, GError **err)
{
    while (sheet_read_record(sheet, err)) {
        if (!sheet->cells->len || is_comment(sheet) || repeats_header(sheet))
            continue;
        return sheet->cells->len <= sheet->names->len ||
               fail(err,
                    "line %ld has %u cells but the header has %u; put quotes around a cell that "
                    "holds the delimiter, or give --header=LINE or --delimiter=CHARACTER",
                    sheet->line, sheet->cells->len, sheet->names->len);
    }
    return false;
}

void sheet_rewind(Sheet *sheet)
{
    sheet->place = sheet->first_row;
}
