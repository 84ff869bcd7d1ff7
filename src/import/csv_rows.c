#include "import/csv_rows.h"

#include <string.h>

#include "base/text.h"
#include "import/csv.h"
#include "import/csv_numbers.h"
#include "import/csv_survey.h"

#define LONGEST_LABEL 40
#define MOST_SUMMARY_LINES 20

static bool holds_only_units(const Sheet *sheet)
{
    bool any = false, only_dashes = true;

    for (guint i = 0; i < sheet->cells->len; i++) {
        g_auto(GStrv) words = text_split(sheet_cell(sheet, i), "()[]");
        if (cell_number(sheet_cell(sheet, i), &(CellNumber){0}))
            return false;
        any = any || (*words && !words[1] && seconds_in_unit(*words) > 0);
        only_dashes = only_dashes && (!*words || text_equal(*words, "-"));
    }
    return any || only_dashes;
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

/* The words that start a cell or a line: "Std. Dev.:" gives "Std Dev". */
static char *label_at(const char *text, char delimiter)
{
    GString *label = g_string_new(NULL);

    for (; *text && *text != delimiter && !strchr("\t\r\n", *text) && label->len < LONGEST_LABEL;
         text++) {
        if (!strchr(".:\"*", *text))
            g_string_append_c(label, *text);
    }
    return g_strstrip(g_string_free(label, false));
}

static bool only_summaries_follow(const Sheet *sheet)
{
    const char *line = sheet->place.next;

    for (int i = 0; i < MOST_SUMMARY_LINES; i++, line += strcspn(line, "\r\n")) {
        line += strspn(line, " \t\r\n,;|`");
        if (line >= sheet->place.end)
            return true;

        g_autofree char *label = label_at(line, sheet->delimiter);
        if (*line != '#' && !is_summary_word(label))
            return false;
    }
    return false;
}

/* Under other labels, "max" or "mean" could also be what was measured. */
static const char *summary_in_row(Log *log, guint rows)
{
    const Sheet *sheet = log->sheet;
    guint at = 0;

    while (at + 1 < sheet->cells->len && !*sheet_cell(sheet, at))
        at++;
    if (!g_ascii_isalpha(sheet_cell(sheet, at)[strspn(sheet_cell(sheet, at), "*")]))
        return NULL;

    const LogColumn *column = log_column(log, at);
    g_autofree char *label = label_at(sheet_cell(sheet, at), '\0');
    if (!is_summary_word(label))
        return NULL;

    bool is_summary =
        (column->numbers && !column->words) ||
        (rows && (is_total(label) || !log->summary_words_are_data) &&
         (column->role == ROLE_FACTOR
              ? only_summaries_follow(sheet) && (log->has_summary || !is_reduction(label))
              : log->has_summary || !is_reduction(label) || only_summaries_follow(sheet)));
    if (is_summary && column->role == ROLE_FACTOR && column->words && !log->has_summary &&
        !is_total(label) && !log_row_sums_up(log, label)) {
        importer_note(log->importer, "kept_line", "If it is a summary after all, delete the line.",
                      "%s: line %ld was kept as a variant: it is not the %s of the rows above.",
                      log->importer->label, sheet->line, label);
        is_summary = false;
    }
    if (!is_summary) {
        log->summary_words_are_data = true;
        return NULL;
    }
    log->has_summary = true;
    return is_total(label) ? "it is a total" : "it is a summary";
}

bool log_tells_of_crash(const Log *log)
{
    const Sheet *sheet = log->sheet;
    const char *text = sheet_cell(sheet, 0);

    return sheet->written == 1 && log->columns->len > 1 && !sheet->commented &&
           g_regex_match_simple(
               "segmentation fault|core dumped|out of memory|\\bkilled\\b|"
               "\\baborted\\b|^traceback|^\\w*(error|exception):|^(failed|oom|crashed)$",
               text, G_REGEX_CASELESS, 0);
}

const char *log_reason_to_skip(Log *log, guint rows, guint previous_width)
{
    const Sheet *sheet = log->sheet;
    const LogColumn *leading = log_column(log, 0);
    const char *first = sheet_cell(sheet, 0), *summary = summary_in_row(log, rows);
    bool under_numbers = leading->numbers && !leading->words;

    if (!sheet->terminated && sheet->written < previous_width && rows)
        return "it is cut short";
    if (!rows && holds_only_units(sheet))
        return "it holds units, which come from names such as time_ms or from --unit";
    /* A variant's label alone is a run that gave nothing. */
    if (summary || !g_ascii_isalpha(*first) ||
        (leading->role == ROLE_FACTOR && g_hash_table_contains(leading->labels, first)))
        return summary;
    if (sheet->cells->len == 1 && log->columns->len > 1 && !log_cell_is_missing(log, first) &&
        cell_status(first) == ROW_STATUSES && (under_numbers || sheet->written == 1))
        return "it holds only text";
    return NULL;
}

/* Unlike the other words for an outcome, "error" often names a column. */
static bool could_be_name(const Log *log, const char *cell)
{
    return !cell_number(cell, &(CellNumber){0}) && (!*cell || !log_cell_is_missing(log, cell)) &&
           (cell_status(cell) == ROW_STATUSES || cell_is_one_of(cell, WORDS("error")));
}

bool log_check_same_table(Log *log, GError **err)
{
    const Sheet *sheet = log->sheet;
    bool only_names = true, has_number = false;

    for (guint i = 0; i < sheet->cells->len && sheet->cells->len < log->widest; i++) {
        only_names = only_names && could_be_name(log, sheet_cell(sheet, i));
        has_number = has_number || cell_number(sheet_cell(sheet, i), &(CellNumber){0});
    }
    if (log->heading_line && has_number && sheet->cells->len <= log->heading_width)
        return fail(err,
                    "line %ld starts another table, with fewer columns; put each in a file of its "
                    "own, or give --header=%ld to leave out what is above it",
                    log->heading_line, log->heading_line);
    log->heading_line = only_names && sheet->cells->len < log->widest ? sheet->line : 0;
    log->heading_width = sheet->cells->len;
    log->widest = MAX(log->widest, sheet->cells->len);
    return true;
}
