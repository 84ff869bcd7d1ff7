#include "import/delimited.h"

#include <string.h>

#include "base/text.h"
#include "import/cell.h"

#define END_OF_FILE_MARK '\x1a'
#define RECORDS_SAMPLED 200

/* What the search for the header needs to know of a record. */
typedef struct {
    TextPlace start;
    guint written, used, filled, numbers;
    guint outcomes; /* cells such as FAILED or NA */
    bool commented, quoted, follows_blank, starts_with_number, has_point, is_no_header;
    bool is_quantity, ends_in_unit_column; /* "10 ms", and "time unit" */
} Outline;

static void outline_cells(const Delimited *file, Outline *outline)
{
    for (guint i = 0; i < file->cells->len; i++) {
        const char *cell = delimited_cell(file, i);
        bool is_number = cell_number(cell, &(CellNumber){0});
        if (!*cell)
            continue;
        if (!outline->filled++)
            outline->starts_with_number = is_number;
        outline->numbers += is_number;
        outline->has_point = outline->has_point || (is_number && strchr(cell, '.'));
        outline->outcomes += cell_is_missing(cell) || cell_status(cell) != ROW_STATUSES;
        /* Unlike "failed" or "error", these name no column. */
        if (cell_is_one_of(cell, WORDS("oom", "dnf", "segfault", "na", "n/a", "#n/a", "nan")))
            outline->is_no_header = true;
    }
    outline->is_no_header = outline->is_no_header || outline->outcomes == outline->filled;
    outline->is_quantity = outline->used == 2 && outline->starts_with_number &&
                           unit_named(delimited_cell(file, 1)).of != QUANTITY_NONE;
    outline->ends_in_unit_column =
        cell_is_one_of(delimited_cell(file, 1), WORDS("unit", "units", "time_unit"));
}

static GArray *outline_records(Delimited *file, TextPlace from, GError **err)
{
    GArray *outlines = g_array_new(false, false, sizeof(Outline));
    bool blank = false;

    for (file->place = from; outlines->len < RECORDS_SAMPLED && delimited_read_record(file, err);
         from = file->place) {
        Outline outline = {from,
                           file->written,
                           file->cells->len,
                           .commented = file->commented,
                           .quoted = file->quoted,
                           .follows_blank = blank};
        outline_cells(file, &outline);
        blank = !outline.filled;
        if (!blank)
            g_array_append_val(outlines, outline);
    }
    return outlines;
}

/* Whether a record without numbers is a likelier header than `best`, which is above it. */
static bool is_better_header(const Outline *one, const Outline *best, const Outline *next)
{
    bool heads_numbers = next && (next->numbers || next->is_no_header);

    if (one->is_no_header || (one->outcomes && best && one->used <= best->used))
        return false;
    /* A comment is the header only right above the numbers, as NumPy writes it. */
    if (one->commented)
        return heads_numbers && (!best || best->used < next->used);
    if (!best || one->filled > best->filled)
        return true;
    if (heads_numbers && one->filled == next->written && best->used > next->written)
        return true;
    /* A blank line sets a title apart, unless every row follows one. */
    return one->filled == best->filled && one->follows_blank && !(next && next->follows_blank);
}

/* Titles have fewer cells than the header, or another number of them than the rows. */
static int find_header(const GArray *outlines)
{
    const Outline *all = (const Outline *)(void *)outlines->data;
    int best = -1, header = -1;
    guint widest_numbers = 0;

    for (int i = 0; i < (int)outlines->len; i++) {
        const Outline *one = &all[i], *next = i + 1 < (int)outlines->len ? one + 1 : NULL;
        if (one->numbers && !one->commented) {
            header = best;
            widest_numbers = MAX(widest_numbers, one->used);
        } else if (!one->numbers && (header < 0 || one->used > all[header].used) &&
                   (one->used > widest_numbers || (header < 0 && one->follows_blank)) &&
                   is_better_header(one, best < 0 ? NULL : &all[best], next)) {
            best = i;
        }
    }
    return header >= 0 || widest_numbers ? header : best;
}

/* R's write.table starts each row with a quoted name, for which the header has no cell. */
static bool has_row_names(const Delimited *file, const GArray *outlines, guint header)
{
    const Outline *all = (const Outline *)(void *)outlines->data;
    bool not_decimal_commas = file->delimiter != ',';

    for (guint i = header + 1; i < outlines->len; i++) {
        if (!all[header].quoted || !all[i].quoted || all[i].written != all[header].written + 1)
            return false;
        not_decimal_commas = not_decimal_commas || all[i].starts_with_number || all[i].has_point;
    }
    return header + 1 < outlines->len && not_decimal_commas;
}

/* How well the delimiter makes a table: the fraction of rows that fit the header, then its width.
 * Negative if it splits the header, but the rows into more cells. */
static double score_delimiter(Delimited *file, TextPlace from, bool header_is_known)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GArray) outlines = outline_records(file, from, &fault);
    int header = header_is_known ? 0 : MAX(0, find_header(outlines));
    guint fitting = 0, wider = 0, rows = 0;

    /* A table that is too wide should be refused as that. */
    if (fault && file->written == DELIMITED_MAX_COLUMNS)
        return 1;
    if (!outlines->len)
        return 0;

    const Outline *head = &g_array_index(outlines, Outline, header);
    guint width = head->written + has_row_names(file, outlines, header);
    for (guint i = header + 1; i < outlines->len; i++) {
        const Outline *row = &g_array_index(outlines, Outline, i);
        if (file->delimiter == ' ' && row->is_quantity && !head->ends_in_unit_column)
            return 0;
        rows += !row->commented;
        fitting += !row->commented && row->written > 1 && row->used <= width;
        wider += !row->commented && row->used > width;
    }
    if (head->used < 2 && width == head->written)
        return 0;
    if (rows && !fitting)
        return wider ? -1 : 0;
    return (rows ? (double)fitting / rows : 1) + head->used / (1e3 * DELIMITED_MAX_COLUMNS);
}

/* If the header is known, it is the record at `from`. Leaves the file's place anywhere. */
static void choose_delimiter(Delimited *file, TextPlace from, bool header_is_known)
{
    double best = 0;
    char chosen = '\0', overfull = '\0';

    /* Blanks also occur inside cells, so they count only where nothing else does. */
    for (const char *candidate = ",\t;| "; *candidate && !(*candidate == ' ' && chosen);
         candidate++) {
        file->delimiter = *candidate;

        double score = score_delimiter(file, from, header_is_known);
        if (score < 0 && !overfull && *candidate != ' ')
            overfull = *candidate;
        if (score > best && (*candidate != ' ' || score > 1)) {
            best = score;
            chosen = *candidate;
        }
    }
    if (!chosen)
        chosen = overfull;
    file->delimiter = chosen;
}

static bool move_to_header(Delimited *file, TextPlace from, GError **err)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GArray) outlines = outline_records(file, from, &fault);
    int header = find_header(outlines);

    if (header >= 0) {
        file->place = g_array_index(outlines, Outline, header).start;
        for (int i = 0; i < header; i++) {
            const Outline *above = &g_array_index(outlines, Outline, i);
            if (above->numbers && !above->commented)
                return fail(err,
                            "line %ld holds numbers, but a table starts on line %ld; give "
                            "--header=%ld to leave out what is above it, or put each table in a "
                            "file of its own",
                            above->start.line, file->place.line, file->place.line);
        }
        return true;
    }
    if (fault || !outlines->len)
        return fail(err, "%s", fault ? fault->message : "it is empty");
    return fail(err,
                "line %ld: no row of names comes before the numbers; --header=LINE says which "
                "line has them, and --columns=NAME,... supplies them",
                g_array_index(outlines, Outline, 0).start.line);
}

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
    TextPlace header = file->place;
    g_autoptr(GArray) outlines = outline_records(file, header, NULL);

    file->place = header;
    if (!*names && has_row_names(file, outlines, 0))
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

Delimited *delimited_open(const char *text, size_t length, const ImportOptions *options,
                          GError **err)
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
        choose_delimiter(file, from, header || columns);
    file->place = from;
    if ((!header && !columns && !move_to_header(file, from, err)) ||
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
