#include "import/csv_rows.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"

#define LONGEST_LABEL 40
#define MOST_LABELS_LISTED 10

/* Seconds in the unit that a cell such as "(ms)" names; else 0. A variant's label is no unit. */
static double unit_in_cell(const Log *log, guint at)
{
    g_auto(GStrv) words = text_split(delimited_cell(log->file, at), "()[]");
    bool is_unit = *words && !words[1] && log_column(log, at)->role != ROLE_FACTOR;

    return is_unit && seconds_in_unit(*words) > 0 ? seconds_in_unit(*words) : 0;
}

static bool holds_only_units(const Log *log)
{
    bool any = false;

    for (guint i = 0; i < MIN(log->file->cells->len, log->columns->len); i++) {
        const char *cell = delimited_cell(log->file, i);
        if (cell_number(cell, &(CellNumber){0}) || cell_status(cell) != ROW_STATUSES)
            return false;
        any = any || unit_in_cell(log, i);
    }
    return any;
}

/* The row is left out only if --unit says all that it does. */
static bool check_units_given(const Log *log, GError **err)
{
    for (guint i = 0; i < MIN(log->file->cells->len, log->columns->len); i++) {
        const LogColumn *column = log_column(log, i);
        if (unit_in_cell(log, i) && column->role != ROLE_IGNORED &&
            (!column->unit_given || seconds_in_unit(column->unit_given) != unit_in_cell(log, i)))
            return fail(
                err,
                "line %ld holds units, such as %s for \"%s\"; give each with "
                "--unit=COLUMN=UNIT, or delete the line and put them in names such as time_ms",
                log->file->line, delimited_cell(log->file, i), column->name);
    }
    return true;
}

/* As in a row of units for columns that have none. */
static bool holds_only_dashes(const Delimited *file)
{
    LIST_EACH (const char, cell, file->cells) {
        if (cell[strspn(cell, "-()[]")])
            return false;
    }
    return true;
}

/* These name operations at least as often. */
static bool is_reduction(const char *word)
{
    return cell_is_one_of(word, WORDS("sum", "min", "max", "minimum", "maximum", "count"));
}

static bool is_summary_word(const char *word)
{
    return is_reduction(word) ||
           cell_is_one_of(word, WORDS("total", "totals", "grand total", "mean", "average", "avg",
                                      "median", "geomean", "std", "sd", "stdev", "stddev",
                                      "std dev", "standard deviation", "variance"));
}

/* The first cell that is not empty, as --skip names it: "Std. Dev.:" gives "Std Dev". */
static char *label_of_row(const Delimited *file, guint *at)
{
    while (*at + 1 < file->cells->len && !*delimited_cell(file, *at))
        ++*at;

    const char *text = delimited_cell(file, *at);
    if (g_ascii_isdigit(*text))
        return NULL;

    GString *label = g_string_new(NULL);
    for (; *text && (label->len < LONGEST_LABEL || (*text & 0xc0) == 0x80); text++) {
        if (!strchr(".,:*", *text))
            g_string_append_c(label, *text);
    }
    return g_strstrip(g_string_free(label, false));
}

static bool tells_of_crash(const Log *log)
{
    const Delimited *file = log->file;
    const char *text = delimited_cell(file, 0);

    return file->written == 1 && log->columns->len > 1 && !file->commented &&
           g_regex_match_simple(
               "segmentation fault|core dumped|out of memory|\\bkilled\\b|"
               "\\baborted\\b|^traceback|^\\w*(error|exception):|^(failed|oom|crashed)$",
               text, G_REGEX_CASELESS, 0);
}

/* Such as a footer. */
static bool is_remark(const Log *log)
{
    const Delimited *file = log->file;
    const LogColumn *leading = log_column(log, 0);
    const char *first = delimited_cell(file, 0);

    if (file->cells->len > 1 || log->columns->len == 1 || !g_ascii_isalpha(*first) ||
        log_cell_is_missing(log, first) || cell_status(first) != ROW_STATUSES)
        return false;
    /* A variant's label alone is a run that gave nothing. */
    if (leading->role == ROLE_FACTOR && g_hash_table_contains(leading->labels, first))
        return false;
    return file->written == 1 || (leading->numbers && !leading->words);
}

/* Unlike the other words for an outcome, "error" often names a column. */
static bool could_be_name(const Log *log, const char *cell)
{
    return !cell_number(cell, &(CellNumber){0}) && (!*cell || !log_cell_is_missing(log, cell)) &&
           (cell_status(cell) == ROW_STATUSES || cell_is_one_of(cell, WORDS("error")));
}

static bool check_same_table(const Log *log, LogRows *seen, GError **err)
{
    const Delimited *file = log->file;
    bool only_names = true, has_number = false;

    for (guint i = 0; i < file->cells->len && file->cells->len < seen->widest; i++) {
        only_names = only_names && could_be_name(log, delimited_cell(file, i));
        has_number = has_number || cell_number(delimited_cell(file, i), &(CellNumber){0});
    }
    if (seen->heading_line && has_number && file->cells->len <= seen->heading_width)
        return fail(err,
                    "line %ld starts another table, with fewer columns; put each in a file of its "
                    "own, or give --header=%ld to leave out what is above it",
                    seen->heading_line, seen->heading_line);
    seen->heading_line = only_names && file->cells->len < seen->widest ? file->line : 0;
    seen->heading_width = file->cells->len;
    seen->widest = MAX(seen->widest, file->cells->len);
    return true;
}

static bool may_be_no_run(const Log *log, const LogRows *seen, const char *label)
{
    return is_summary_word(label) || is_remark(log) ||
           (!seen->rows && holds_only_dashes(log->file));
}

/* Any other row must be named as it is written, so that --skip=v10 spares v1.0. */
static bool is_skipped(const Log *log, LogRows *seen, guint at, const char *label)
{
    const char *const *skip = AS_WORDS(log->options->skip);

    if (!skip || cell_is_one_of("none", skip))
        return false;
    if (!label || !cell_is_one_of(label, skip) || !may_be_no_run(log, seen, label))
        return cell_is_one_of(delimited_cell(log->file, at), skip);
    seen->after_summary = seen->after_summary || is_summary_word(label);
    return true;
}

/* Under --by, "max" names what was measured, and is listed only beside a row such as "mean". */
static bool doubt_row(const Log *log, LogRows *seen, const LogColumn *column, const char *label)
{
    if (!may_be_no_run(log, seen, label)) {
        seen->after_summary = false;
        if (!seen->doubted_line)
            g_ptr_array_set_size(seen->doubted, 0);
        return false;
    }
    if (seen->doubted->len < MOST_LABELS_LISTED)
        texts_add_unique(&seen->doubted, label);
    if (column->role == ROLE_FACTOR && is_reduction(label) && !seen->after_summary &&
        (column->words || !column->numbers))
        return false;
    seen->doubted_line = seen->doubted_line ? seen->doubted_line : log->file->line;
    return true;
}

bool log_sort_record(Log *log, LogRows *seen, bool *is_row, GError **err)
{
    const Delimited *file = log->file;
    guint at = 0;
    const char *const *skip = AS_WORDS(log->options->skip);
    g_autofree char *label = cell_is_one_of("none", skip) ? NULL : label_of_row(file, &at);
    bool has_units = !seen->rows && holds_only_units(log);

    *is_row = false;
    if (!label && cell_is_one_of("none", skip) && skip[1])
        return fail(err, "--skip=none cannot go with other labels");
    if (!check_same_table(log, seen, err) || (has_units && !check_units_given(log, err)))
        return false;
    if (tells_of_crash(log)) {
        g_hash_table_add(log->crash_lines, GSIZE_TO_POINTER(file->line));
    } else if (has_units || is_skipped(log, seen, at, label)) {
        g_hash_table_add(log->skipped_lines, GSIZE_TO_POINTER(file->line));
    } else if (!label || !doubt_row(log, seen, log_column(log, at), label)) {
        if (!file->terminated && file->written < seen->width)
            return fail(err, "line %ld is cut short; complete it, or delete it", file->line);
        seen->rows++;
        seen->width = MIN(file->written, log->columns->len);
        *is_row = true;
    }
    return true;
}

bool log_check_rows(const LogRows *seen, GError **err)
{
    if (!seen->doubted_line)
        return seen->rows || fail(err, "there are no rows under the header");

    g_autoptr(GString) labels = g_string_new(NULL);
    LIST_EACH (const char, label, seen->doubted)
        g_string_append_printf(labels, "%s%s", labels->len ? "," : "", label);
    return fail(err,
                "line %ld could be a summary or a remark; --skip=%s leaves such rows out, "
                "and --skip=none keeps them as runs",
                seen->doubted_line, shell_quoted(labels->str));
}
