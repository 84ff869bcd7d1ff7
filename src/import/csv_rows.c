#include "import/csv_rows.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"

#define LONGEST_LABEL 40

void log_rows_clear(LogRows *seen)
{
    if (seen->summaries)
        g_ptr_array_unref(seen->summaries);
}

static bool holds_only_units(const Delimited *file)
{
    bool any = false;

    LIST_EACH (const char, cell, file->cells) {
        g_auto(GStrv) words = text_split(cell, "()[]");
        if (cell_number(cell, &(CellNumber){0}))
            return false;
        any = any || (*words && !words[1] && seconds_in_unit(*words) > 0);
    }
    return any;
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

static bool is_total(const char *word)
{
    return cell_is_one_of(word, WORDS("total", "totals", "grand total"));
}

/* These name operations at least as often. */
static bool is_reduction(const char *word)
{
    return cell_is_one_of(word, WORDS("sum", "min", "max", "minimum", "maximum", "count"));
}

static bool is_summary_word(const char *word)
{
    return is_total(word) || is_reduction(word) ||
           cell_is_one_of(word,
                          WORDS("mean", "average", "avg", "median", "geomean", "std", "sd", "stdev",
                                "stddev", "std dev", "standard deviation", "variance"));
}

/* The words of the first cell that is not empty: "Std. Dev.:" gives "Std Dev". Else NULL. */
static char *label_of_row(const Delimited *file, guint *at)
{
    while (*at + 1 < file->cells->len && !*delimited_cell(file, *at))
        ++*at;

    const char *text = delimited_cell(file, *at);
    if (!g_ascii_isalpha(text[strspn(text, "*")]) || strlen(text) > LONGEST_LABEL)
        return NULL;

    GString *label = g_string_new(NULL);
    for (; *text; text++) {
        if (!strchr(".:*", *text))
            g_string_append_c(label, *text);
    }
    return g_strstrip(g_string_free(label, false));
}

/* Where other rows follow it, "max" names what was measured, and so does "mean" under --by. */
static void watch_for_summary(const Log *log, LogRows *seen, const LogColumn *column,
                              const char *label)
{
    bool is_factor = column->role == ROLE_FACTOR;

    if (!label) {
        if (list_length(seen->summaries) && !seen->is_summary_anywhere) {
            g_ptr_array_set_size(seen->summaries, 0);
            seen->is_summary_if_last = false;
            seen->summary_words_are_data = true;
        }
    } else if (!seen->rows) {
        seen->summary_words_are_data = true;
    } else if (is_total(label) || !seen->summary_words_are_data) {
        if (!seen->summaries)
            seen->summaries = g_ptr_array_new_with_free_func(g_free);
        if (!seen->summaries->len)
            seen->summary_line = log->file->line;
        texts_add_unique(&seen->summaries, label);
        seen->is_summary_if_last |= !is_factor || !is_reduction(label);
        seen->is_summary_anywhere |= !is_factor && !is_reduction(label);
    }
}

bool log_check_no_summary(const LogRows *seen, GError **err)
{
    if (!seen->is_summary_if_last)
        return true;

    g_autoptr(GString) labels = g_string_new(NULL);
    LIST_EACH (const char, label, seen->summaries)
        g_string_append_printf(labels, "%s%s", labels->len ? "," : "", label);
    return fail(err,
                "line %ld could be a summary of the rows above; --skip=%s leaves such rows out, "
                "and --skip=none keeps them as runs",
                seen->summary_line, shell_quoted(labels->str));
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

/* Why the current record cannot be a measurement, or NULL. */
static const char *reason_to_skip(const Log *log, const LogRows *seen)
{
    const Delimited *file = log->file;
    const LogColumn *leading = log_column(log, 0);
    const char *first = delimited_cell(file, 0);

    if (!file->terminated && file->written < seen->width)
        return "it is cut short";
    if (!seen->rows && holds_only_dashes(file))
        return "it holds only dashes";
    if (file->cells->len > 1 || log->columns->len == 1 || !g_ascii_isalpha(*first) ||
        log_cell_is_missing(log, first) || cell_status(first) != ROW_STATUSES)
        return NULL;
    /* A variant's label alone is a run that gave nothing. */
    if (leading->role == ROLE_FACTOR && g_hash_table_contains(leading->labels, first))
        return NULL;
    return file->written == 1 || (leading->numbers && !leading->words) ? "it holds only text"
                                                                       : NULL;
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

bool log_sort_record(Log *log, LogRows *seen, bool *is_row, GError **err)
{
    const Delimited *file = log->file;
    guint at = 0;
    g_autofree char *label = label_of_row(file, &at);
    const LogColumn *column = log_column(log, at);
    bool keeps_all = cell_is_one_of("none", AS_WORDS(log->options->skip));
    bool sums_up = label && !keeps_all && is_summary_word(label);
    bool has_units = !seen->rows && holds_only_units(file);
    /* No variant is named in a column of numbers, and only --by could make a total one. */
    bool is_summary = sums_up && ((column->numbers && !column->words) ||
                                  (is_total(label) && column->role != ROLE_FACTOR));
    const char *reason = is_summary ? "it is a summary" : reason_to_skip(log, seen);

    *is_row = false;
    if (!check_same_table(log, seen, err))
        return false;
    if (has_units && !log->options->unit)
        return fail(err,
                    "line %ld holds units; give them with --unit=COLUMN=UNIT, or delete the line "
                    "and put them in names such as time_ms",
                    file->line);
    if (tells_of_crash(log)) {
        g_hash_table_add(log->crash_lines, GSIZE_TO_POINTER(file->line));
    } else if (has_units || reason ||
               (label && !keeps_all && cell_is_one_of(label, AS_WORDS(log->options->skip)))) {
        g_hash_table_add(log->skipped_lines, GSIZE_TO_POINTER(file->line));
        if (reason)
            importer_note(log->importer, "skipped_line", "", "%s: line %ld was left out: %s.",
                          log->importer->label, file->line, reason);
    } else {
        watch_for_summary(log, seen, column, sums_up ? label : NULL);
        seen->rows++;
        seen->width = MIN(file->written, log->columns->len);
        *is_row = true;
    }
    return true;
}
