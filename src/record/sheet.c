#include "record/sheet.h"

#include <string.h>

#include "base/text.h"
#include "record/cell.h"

#define RECORDS_SAMPLED 200
#define END_OF_FILE_MARK '\x1a'

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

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

static bool read_record(Sheet *sheet, GError **err)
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

/* What the search for the header needs to know of a record. */
typedef struct {
    SheetPlace start;
    guint written, used, filled, numbers;
    guint outcomes; /* cells such as FAILED or NA */
    guint key;      /* a hash of the first cell */
    bool commented, quoted, follows_blank, starts_with_number, has_point, is_no_header;
    bool is_quantity, ends_in_unit_column; /* "10 ms", and "time unit" */
} Outline;

static void outline_cells(const Sheet *sheet, Outline *outline)
{
    for (guint i = 0; i < sheet->cells->len; i++) {
        const char *cell = sheet_cell(sheet, i);
        bool is_number = cell_number(cell, &(CellNumber){0});
        if (!*cell)
            continue;
        if (!outline->filled++) {
            outline->key = g_str_hash(cell);
            outline->starts_with_number = is_number;
        }
        outline->numbers += is_number;
        outline->has_point = outline->has_point || (is_number && strchr(cell, '.'));
        outline->outcomes += cell_is_missing(cell) || cell_status(cell) != ROW_STATUSES;
        /* Unlike "failed" or "error", these name no column. */
        if (cell_is_one_of(cell, WORDS("oom", "dnf", "segfault", "na", "n/a", "#n/a", "nan")))
            outline->is_no_header = true;
    }
    outline->is_no_header = outline->is_no_header || outline->outcomes == outline->filled;
    outline->is_quantity = outline->used == 2 && outline->starts_with_number &&
                           unit_named(sheet_cell(sheet, 1)).of != QUANTITY_NONE;
    outline->ends_in_unit_column =
        cell_is_one_of(sheet_cell(sheet, 1), WORDS("unit", "units", "time_unit"));
}

static GArray *outline_records(Sheet *sheet, SheetPlace from, GError **err)
{
    GArray *outlines = g_array_new(false, false, sizeof(Outline));
    bool blank = false;

    for (sheet->place = from; outlines->len < RECORDS_SAMPLED && read_record(sheet, err);
         from = sheet->place) {
        Outline outline = {from,
                           sheet->written,
                           sheet->cells->len,
                           .commented = sheet->commented,
                           .quoted = sheet->quoted,
                           .follows_blank = blank};
        outline_cells(sheet, &outline);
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
static bool has_row_names(const Sheet *sheet, const GArray *outlines, guint header)
{
    const Outline *all = (const Outline *)(void *)outlines->data;
    bool not_decimal_commas = sheet->delimiter != ',';

    for (guint i = header + 1; i < outlines->len; i++) {
        if (!all[header].quoted || !all[i].quoted || all[i].written != all[header].written + 1)
            return false;
        not_decimal_commas = not_decimal_commas || all[i].starts_with_number || all[i].has_point;
    }
    return header + 1 < outlines->len && not_decimal_commas;
}

/* How well the delimiter makes a table: the share of rows that fit the header, then its width.
 * Negative if it splits the header, but the rows into more cells. */
static double score_delimiter(Sheet *sheet, SheetPlace from, bool header_is_known)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GArray) outlines = outline_records(sheet, from, &fault);
    int header = header_is_known ? 0 : MAX(0, find_header(outlines));
    guint fitting = 0, wider = 0, rows = 0;

    /* A table that is too wide should be refused as that. */
    if (fault && sheet->written == SHEET_MAX_COLUMNS)
        return 1;
    if (!outlines->len)
        return 0;

    const Outline *head = &g_array_index(outlines, Outline, header);
    guint width = head->written + has_row_names(sheet, outlines, header);
    for (guint i = header + 1; i < outlines->len; i++) {
        const Outline *row = &g_array_index(outlines, Outline, i);
        if (sheet->delimiter == ' ' && row->is_quantity && !head->ends_in_unit_column)
            return 0;
        rows += !row->commented;
        fitting += !row->commented && row->written > 1 && row->used <= width;
        wider += !row->commented && row->used > width;
    }
    if (head->used < 2 && width == head->written)
        return 0;
    if (rows && !fitting)
        return wider ? -1 : 0;
    return (rows ? (double)fitting / rows : 1) + head->used / (1e3 * SHEET_MAX_COLUMNS);
}

static void choose_delimiter(Sheet *sheet, SheetPlace from, bool header_is_known)
{
    double best = 0;
    char chosen = '\0', overfull = '\0';

    /* Blanks also occur inside cells, so they count only where nothing else does. */
    for (const char *candidate = ",\t;| "; *candidate && !(*candidate == ' ' && chosen);
         candidate++) {
        sheet->delimiter = *candidate;

        double score = score_delimiter(sheet, from, header_is_known);
        if (score < 0 && !overfull && *candidate != ' ')
            overfull = *candidate;
        if (score > best && (*candidate != ' ' || score > 1)) {
            best = score;
            chosen = *candidate;
        }
    }
    if (!chosen)
        chosen = overfull;
    sheet->delimiter = chosen;
}

static SheetPlace skip_to_line(SheetPlace place, long line)
{
    while (place.line < line && place.next < place.end)
        place.next = is_line_end(*place.next) ? skip_line_end(&place, place.next) : place.next + 1;
    return place;
}

/* Excel's first line "sep=;" names the delimiter. */
static bool take_delimiter(Sheet *sheet, SheetPlace *from, const char *given, GError **err)
{
    const char *declared = text_after(from->next, "sep=");

    if (declared && *declared && is_line_end(declared[1])) {
        sheet->delimiter = *declared;
        *from = skip_to_line(*from, 2);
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

/* Settings such as "batch,32" may come before the header, but the rows of another table may not. */
static bool check_preamble(Sheet *sheet, const Outline *all, int header, GError **err)
{
    const Outline *names = NULL;

    for (const Outline *one = all; one < all + header; one++) {
        if (one->commented)
            continue;
        if (!one->numbers) {
            names = one;
            continue;
        }

        bool is_setting = one->filled == 2 && !one->starts_with_number && names &&
                          one->key != one[-1].key && names->key != all[header].key;
        if (one->numbers == one->filled ||
            (names && names->filled > 1 && one->used <= names->used && !is_setting))
            return fail(err,
                        "line %ld holds numbers, but line %ld starts another table; put each in "
                        "a file of its own, or give --header=%ld to leave out what is above it",
                        one->start.line, all[header].start.line, all[header].start.line);
        sheet->preamble = sheet->preamble ? sheet->preamble : one->start.line;
    }
    return true;
}

static bool move_to_header(Sheet *sheet, SheetPlace from, GError **err)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GArray) outlines = outline_records(sheet, from, &fault);
    int header = find_header(outlines);

    if (header >= 0) {
        sheet->place = g_array_index(outlines, Outline, header).start;
        return check_preamble(sheet, &g_array_index(outlines, Outline, 0), header, err);
    }
    if (fault || !outlines->len)
        return fail(err, "%s", fault ? fault->message : "it is empty");
    return fail(err,
                "line %ld: no row of names comes before the numbers; --header=LINE says which "
                "line has them, and --columns=NAME,... supplies them",
                g_array_index(outlines, Outline, 0).start.line);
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

static void add_row_names(Sheet *sheet)
{
    SheetPlace header = sheet->place;
    g_autoptr(GArray) outlines = outline_records(sheet, header, NULL);

    if (has_row_names(sheet, outlines, 0))
        g_ptr_array_add(sheet->names, g_strdup(""));
    sheet->place = header;
}

static bool read_names(Sheet *sheet, const cJSON *given, bool has_header, GError **err)
{
    g_auto(GStrv) names = json_words(given);
    g_autoptr(GError) fault = NULL;

    if (!*names)
        add_row_names(sheet);
    if (has_header && !read_record(sheet, &fault))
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

Sheet *sheet_open(const char *text, size_t length, const cJSON *options, GError **err)
{
    g_autoptr(Sheet) sheet = g_new(Sheet, 1);
    SheetPlace from = {text, text + length - (length && text[length - 1] == END_OF_FILE_MARK), 1};
    const cJSON *columns = json_get(options, "columns");
    int header = json_int(options, "header", 0);

    *sheet = (Sheet){.names = g_ptr_array_new_with_free_func(g_free),
                     .cells = g_ptr_array_new(),
                     .buffer = g_string_new(NULL)};
    if (!take_delimiter(sheet, &from, json_text(options, "delimiter"), err))
        return NULL;
    from = skip_to_line(from, header);
    if (!sheet->delimiter)
        choose_delimiter(sheet, from, header || columns);
    sheet->place = from;
    if ((!header && !columns && !move_to_header(sheet, from, err)) ||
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
    while (read_record(sheet, err)) {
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
