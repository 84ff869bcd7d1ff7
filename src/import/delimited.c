#include "import/delimited.h"

#include <string.h>

#include "base/text.h"
#include "import/cell.h"
#include "import/delimited_layout.h"

#define END_OF_FILE_MARK '\x1a'

/* Excel's first line "sep=;" names the delimiter. */
static bool take_delimiter(Delimited *file, TextPlace *from, const char *given, GError **err)
{
    const char *declared = text_after(from->next, "sep=");

    if (declared && *declared && is_line_end(declared[1])) {
        file->delimiter = *declared;
        *from = delimited_skip_to_line(*from, 2);
    }
    if (!given)
        return true;
    given = text_equal(given, "tab") || text_equal(given, "\\t") ? "\t"
            : text_equal(given, "space")                         ? " "
                                                                 : given;
    file->delimiter = *given;
    return strlen(given) == 1 ||
           fail_usage(err, "--delimiter takes one character, tab or space, not \"%s\"", given);
}

static bool add_name(Delimited *file, const char *heading, GError **err)
{
    char *name = column_name(heading);
    guint twin;
    bool repeated =
        *name && g_ptr_array_find_with_equal_func(file->names, name, g_str_equal, &twin);

    g_ptr_array_add(file->names, name);
    return !repeated || fail(err,
                             "line %ld: columns %u and %u are both called \"%s\"; rename them with "
                             "--header=%ld --columns=NAME,...",
                             file->line, twin + 1, file->names->len, name, file->line);
}

static bool read_names(Delimited *file, GStrv given, bool has_header, GError **err)
{
    GStrv names = given ? given : (char *[]){NULL};
    g_autoptr(GError) fault = NULL;

    if (!*names && delimited_has_row_names(file))
        g_ptr_array_add(file->names, g_strdup(""));
    if (has_header && !delimited_read_record(file, &fault))
        return fail(err, "%s", fault ? fault->message : "it ends before the header's line");
    for (char **name = names; *name; name++) {
        if (!add_name(file, *name, err))
            return false;
    }
    for (guint i = 0; !*names && i < file->cells->len; i++) {
        const char *heading = delimited_cell(file, i) + (!i && file->commented);
        bool is_lone_hash = !*heading && !i && file->commented && file->delimiter == ' ';
        if (!is_lone_hash && !add_name(file, heading, err))
            return false;
    }
    return file->names->len || fail(err, "line %ld has no names", file->line);
}

Delimited *delimited_open(const char *text, size_t length, const ImportOptions *options, GError **err)
{
    g_autoptr(Delimited) file = g_new(Delimited, 1);
    TextPlace from = {text, text + length - (length && text[length - 1] == END_OF_FILE_MARK), 1};
    GStrv columns = options->columns;
    int header = options->header;

    *file = (Delimited){.names = g_ptr_array_new_with_free_func(g_free),
                     .cells = g_ptr_array_new(),
                     .buffer = g_string_new(NULL)};
    if (!take_delimiter(file, &from, options->delimiter, err))
        return NULL;
    from = delimited_skip_to_line(from, header);
    if (!file->delimiter)
        delimited_choose_delimiter(file, from, header || columns);
    file->place = from;
    if ((!header && !columns && !delimited_move_to_header(file, from, err)) ||
        !read_names(file, columns, header || !columns, err))
        return NULL;
    file->first_row = file->place;
    return g_steal_pointer(&file);
}

void delimited_free(Delimited *file)
{
    g_ptr_array_unref(file->names);
    g_ptr_array_unref(file->cells);
    g_string_free(file->buffer, true);
    g_free(file);
}

/* Logs that were appended to or joined have their header again. */
static bool repeats_header(const Delimited *file)
{
    for (guint i = file->names->len; i-- > 0;) {
        const char *cell = delimited_cell(file, i), *name = file->names->pdata[i];
        if (g_ascii_isalnum(*cell) && g_ascii_tolower(*cell) != *name)
            return false;

        g_autofree char *spelled = column_name(cell);
        if (!text_equal(spelled, name))
            return false;
    }
    return true;
}

/* "#3" and "#N/A" can start a row. */
static bool is_comment(const Delimited *file)
{
    const char *first = delimited_cell(file, 0);

    return file->commented && !cell_is_missing(first) &&
           (!g_ascii_isalnum(first[1]) || file->written < MAX(2, file->names->len));
}

bool delimited_next(Delimited *file, GError **err)
{
    while (delimited_read_record(file, err)) {
        if (!file->cells->len || is_comment(file) || repeats_header(file))
            continue;
        return file->cells->len <= file->names->len ||
               fail(err,
                    "line %ld has %u cells but the header has %u; put quotes around a cell that "
                    "holds the delimiter, or give --header=LINE or --delimiter=CHARACTER",
                    file->line, file->cells->len, file->names->len);
    }
    return false;
}

void delimited_rewind(Delimited *file)
{
    file->place = file->first_row;
}
