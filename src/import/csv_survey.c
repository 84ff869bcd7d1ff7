#include "import/csv_survey.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/shell.h"
#include "base/text.h"
#include "import/csv.h"
#include "import/csv_numbers.h"
#include "import/csv_rows.h"
#include "import/csv_units.h"

#define WITNESS_CHARACTERS 40

void log_witness(Witness *first, const char *text, long line)
{
    if (!first->text)
        *first = (Witness){g_strdup(text), line};
}

static void column_clear(void *data)
{
    LogColumn *column = data;

    g_free(column->word.text);
    g_free(column->needs[DECIMAL_POINT].text);
    g_free(column->needs[DECIMAL_COMMA].text);
    g_free(column->either_mark.text);
    g_free(column->with_unit.text);
    g_free(column->other_unit.text);
    g_free(column->other_quantity.text);
    g_free(column->without_unit.text);
    g_free(column->above_one.text);
    g_free(column->date.text);
    g_free(column->blank_label.text);
    g_free(column->latest_label);
    g_clear_pointer(&column->labels, g_hash_table_unref);
}

bool log_cell_is_missing(const Log *log, const char *text)
{
    return cell_is_missing(text) || cell_is_one_of(text, AS_WORDS(log->importer->options->missing));
}

static bool lists_column(GStrv listed, const char *column)
{
    for (; listed && *listed; listed++) {
        g_autofree char *name = column_name(*listed);
        if (text_equal(name, column))
            return true;
    }
    return false;
}

static Role role_by_name(const Log *log, const char *name)
{
    if (!*name || lists_column(log->importer->options->ignore, name))
        return ROLE_IGNORED;
    if (lists_column(log->importer->options->by, name))
        return ROLE_FACTOR;
    if (lists_column(log->importer->options->step, name))
        return ROLE_STEP;
    if (lists_column(log->importer->options->metric, name))
        return ROLE_METRIC;
    if (cell_is_one_of(name, WORDS("status", "outcome")))
        return ROLE_STATUS;
    if (cell_is_one_of(name, WORDS("exit", "exit_code", "exitcode", "exit_status", "exitstatus",
                                   "exitval", "exit_value", "return_code", "returncode", "retcode",
                                   "rc")))
        return ROLE_EXIT_CODE;
    /* GNU parallel logs a job that was killed with an Exitval of 0. */
    if (text_equal(name, "signal") &&
        g_ptr_array_find_with_equal_func(log->sheet->names, "exitval", g_str_equal, NULL))
        return ROLE_EXIT_CODE;
    return ROLE_METRIC;
}

static void name_columns(Log *log)
{
    g_array_set_clear_func(log->columns, column_clear);
    for (guint i = 0; i < log->sheet->names->len; i++) {
        const char *name = log->sheet->names->pdata[i];
        LogColumn column = {.name = name,
                            .role = role_by_name(log, name),
                            .labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        log_name_unit(log, &column);
        g_array_append_val(log->columns, column);
    }
}

/* A word such as FAILED may stand in place of a number. */
static void survey_word(LogColumn *column, const char *text, long line)
{
    RowStatus status = cell_status(text);

    column->says_ok = column->says_ok || status == ROW_OK;
    if (status != ROW_OK && status != ROW_STATUSES) {
        column->says_failed = true;
        return;
    }
    column->words++;
    if (g_hash_table_size(column->labels) <= MOST_LEVELS_NOTICED &&
        !g_hash_table_contains(column->labels, text))
        g_hash_table_add(column->labels, g_strdup(text));
    if (column->stated == QUANTITY_NONE && !column->numbers)
        column->stated = unit_named(text).of;
    log_witness(&column->word, text, line);
    column->words_vary = column->words_vary || !text_equal(text, column->word.text);
}

/* In our own exports, where one in a thousand is spelled like a number. */
static bool is_our_uid(const LogColumn *column, const char *text)
{
    return is_uid(text) && !strchr(text, '.') &&
           cell_is_one_of(column->name, WORDS("point", "machine"));
}

static void survey_cell(const Log *log, LogColumn *column, const char *text)
{
    long line = log->sheet->line;
    CellNumber number;

    if (log->importer->options->missing && log_cell_is_missing(log, text))
        return;
    if (!is_our_uid(column, text) && cell_number(text, &number) &&
        (!number.may_be_time_of_day || column->holds_durations)) {
        double point = number.as[DECIMAL_POINT], comma = number.as[DECIMAL_COMMA];
        column->numbers++;
        column->zeros += fmax(point, comma) == 0 && number.unit.of == QUANTITY_NONE;
        column->ones += fmin(point, comma) == 1 && number.unit.of == QUANTITY_NONE;
        if (point != comma)
            log_witness(isnan(comma)   ? &column->needs[DECIMAL_POINT]
                        : isnan(point) ? &column->needs[DECIMAL_COMMA]
                                       : &column->either_mark,
                        text, line);
        log_survey_unit(column, &number, text, line);
        log_tally_number(column, &number, text, line);
    } else if (!cell_is_missing(text)) {
        survey_word(column, text, line);
    }
}

static void survey_label(LogColumn *column, const char *text, long line)
{
    if (!*text && column->latest_label)
        log_witness(&column->blank_label, column->latest_label, line);
    if (!*text || column->label_repeats)
        return;
    column->label_repeats = text_equal(text, column->latest_label) && !column->blank_label.text;
    g_free(column->latest_label);
    column->latest_label = g_strdup(text);
}

/* A spreadsheet saves a merged cell as its label, and then as blanks. Our own exports have none. */
static bool check_not_merged(const Log *log, const LogColumn *column, GError **err)
{
    return !column->blank_label.text || column->label_repeats ||
           g_ptr_array_find_with_equal_func(log->sheet->names, "point", g_str_equal, NULL) ||
           fail(err,
                "line %ld: column \"%s\" is empty under \"%s\", as in a merged cell; fill in "
                "the label, or write none if it is a level of its own",
                column->blank_label.line, column->name, column->blank_label.text);
}

/* Returns whether the row holds a number. */
static bool survey_row(const Log *log)
{
    bool any = false;

    for (guint i = 0; i < log->sheet->cells->len; i++) {
        LogColumn *column = log_column(log, i);
        guint before = column->numbers;
        survey_cell(log, column, sheet_cell(log->sheet, i));
        if (column->role == ROLE_FACTOR)
            survey_label(column, sheet_cell(log->sheet, i), log->sheet->line);
        any = any || column->numbers > before;
    }
    return any;
}

static bool survey_rows(Log *log, GError **err)
{
    Sheet *sheet = log->sheet;
    g_autoptr(GError) fault = NULL;
    guint rows = 0, width = 0;
    long first_short = 0, only_words = 0;

    if (sheet->preamble)
        importer_note(log->importer, "skipped_line", "--header=LINE says where the table starts.",
                      "%s: line %ld holds a number, but was left out: it is above the header.",
                      log->importer->label, sheet->preamble);
    while (sheet_next(sheet, &fault) && log_check_same_table(log, &fault) &&
           importer_count_cells(log->importer, log->columns->len, &fault)) {
        if (log_tells_of_crash(log)) {
            g_hash_table_add(log->crash_lines, GSIZE_TO_POINTER(sheet->line));
            continue;
        }

        const char *reason = log_reason_to_skip(log, rows, width);
        if (reason) {
            g_hash_table_add(log->skipped_lines, GSIZE_TO_POINTER(sheet->line));
            importer_note(log->importer, "skipped_line", "", "%s: line %ld was left out: %s.",
                          log->importer->label, sheet->line, reason);
            continue;
        }
        rows++;
        width = MIN(sheet->written, log->columns->len);
        first_short = first_short || width == log->columns->len ? first_short : sheet->line;
        if (survey_row(log))
            log->names_line = only_words;
        else
            only_words = sheet->line;
    }
    if (fault)
        return fail(err, "%s", fault->message);
    if (first_short)
        importer_note(log->importer, "short_row", "Check that no earlier cell was lost.",
                      "%s: line %ld is the first with fewer cells than the header; its last "
                      "columns count as missing.",
                      log->importer->label, first_short);
    return rows || fail(err, "there are no rows under the header");
}

/* The mark that the file's other numbers need, if they agree. */
static DecimalMark mark_of_file(const Log *log)
{
    bool needed[DECIMAL_MARKS] = {false, false};

    for (guint i = 0; i < log->columns->len; i++) {
        const LogColumn *column = log_column(log, i);
        const char *comma = column->needs[DECIMAL_COMMA].text;
        if (column->role != ROLE_METRIC || column->words)
            continue;
        needed[DECIMAL_POINT] = needed[DECIMAL_POINT] || column->needs[DECIMAL_POINT].text;
        /* Points alone, as in 192.168.100.200, prove nothing. */
        needed[DECIMAL_COMMA] = needed[DECIMAL_COMMA] || (comma && strchr(comma, ','));
    }
    return needed[DECIMAL_POINT] == needed[DECIMAL_COMMA] ? DECIMAL_MARKS
           : needed[DECIMAL_POINT]                        ? DECIMAL_POINT
                                                          : DECIMAL_COMMA;
}

/* Semicolons are used for the sake of decimal commas; without them a point is a decimal point. */
static DecimalMark mark_by_custom(const Log *log, const char *cell)
{
    bool semicolons = log->sheet->delimiter == ';';

    if (strchr(cell, ','))
        return semicolons ? DECIMAL_COMMA : DECIMAL_MARKS;
    return semicolons ? DECIMAL_MARKS : DECIMAL_POINT;
}

static bool choose_mark(const Log *log, LogColumn *column, DecimalMark of_file, GError **err)
{
    const char *given = log->importer->options->decimal;
    const Witness *point = &column->needs[DECIMAL_POINT], *comma = &column->needs[DECIMAL_COMMA];

    if (point->text && comma->text)
        return fail(err,
                    "column \"%s\" has a decimal point on line %ld (%s) and a decimal comma on "
                    "line %ld (%s); make them agree, or give --ignore=%s",
                    column->name, point->line, point->text, comma->line, comma->text,
                    shell_quoted(column->name));
    column->mark = given         ? (text_equal(given, "comma") ? DECIMAL_COMMA : DECIMAL_POINT)
                   : point->text ? DECIMAL_POINT
                   : comma->text ? DECIMAL_COMMA
                   : !column->either_mark.text ? DECIMAL_POINT
                   : of_file != DECIMAL_MARKS  ? of_file
                                               : mark_by_custom(log, column->either_mark.text);
    if (column->mark == DECIMAL_MARKS)
        return fail(err,
                    "line %ld: %s in column \"%s\" could have a decimal mark or a thousands "
                    "separator; give --decimal=point or --decimal=comma",
                    column->either_mark.line, column->either_mark.text, column->name);

    const Witness *contrary = column->mark == DECIMAL_POINT ? comma : point;
    return !contrary->text ||
           fail(err, "line %ld: %s in column \"%s\" is no number with --decimal=%s", contrary->line,
                contrary->text, column->name, given);
}

static bool check_numbers(const Log *log, const LogColumn *column, GError **err)
{
    if (!column->words)
        return true;

    const Witness *word = &column->word;
    g_autofree char *shown =
        g_utf8_substring(word->text, 0, MIN(WITNESS_CHARACTERS, g_utf8_strlen(word->text, -1)));
    g_autofree char *header =
        log->names_line
            ? g_strdup_printf("--header=%ld if that line is the header, ", log->names_line)
            : g_strdup("");
    if (cell_number(word->text, &(CellNumber){0}))
        return fail(err,
                    "line %ld: %s in column \"%s\" could be a time of day; give --unit=%s=s if it "
                    "is a duration, or --ignore=%s to leave the column out",
                    word->line, shown, column->name, shell_quoted(column->name),
                    shell_quoted(column->name));
    return fail(err,
                "line %ld: \"%s\" in column \"%s\" is not a number; give %s--missing=WORD if it "
                "means no value, --by=%s if the column names variants, or --ignore=%s to leave "
                "it out",
                word->line, shown, column->name, header, shell_quoted(column->name),
                shell_quoted(column->name));
}

/* A column of text is a verdict, a setting, or of no use until --by names it. */
static Role role_of_text(const Log *log, LogColumn *column)
{
    if (cell_is_one_of(column->name, WORDS("success", "succeeded", "ok", "passed")))
        return ROLE_SUCCESS;
    if (cell_is_one_of(column->name, WORDS("reason", "fail_reason", "error", "error_message")))
        return ROLE_REASON;
    if (cell_is_one_of(column->name, WORDS("failed", "crashed", "timed_out")))
        return ROLE_FAILURE;
    if (log_is_unit_column(column))
        return ROLE_UNIT;
    if (column->says_ok && column->says_failed)
        return ROLE_STATUS;
    if (cell_is_one_of(column->name, WORDS("warmup", "warm_up")) && column->words_vary)
        return ROLE_WARMUP;
    if (!column->words_vary && !column->numbers && !column->says_failed)
        return ROLE_CONSTANT;
    column->is_pooled =
        g_hash_table_size(column->labels) <= MOST_LEVELS_NOTICED &&
        g_hash_table_size(column->labels) < column->words &&
        !log_name_has(column, WORDS("date", "day", "time", "timestamp", "note", "notes", "comment",
                                    "id", "run", "uid", "point", "recording", "experiment"));

    g_autofree char *remedy = g_strdup_printf("If it tells variants apart, import with --by=%s.",
                                              shell_quoted(column->name));
    importer_note(log->importer, "unused_column", remedy,
                  "Column \"%s\" holds text that varies, and was left out.", column->name);
    return ROLE_IGNORED;
}

/* Zeros and ones under such a name are no measurement. Other numbers may count something. */
static Role role_of_numbers(const Log *log, LogColumn *column)
{
    if (cell_is_one_of(column->name, WORDS("success", "succeeded", "ok")) &&
        !column->needs[DECIMAL_POINT].text && !column->needs[DECIMAL_COMMA].text &&
        !column->either_mark.text)
        return ROLE_SUCCESS;
    if (!column->numbers || column->zeros + column->ones < column->numbers)
        return log_role_of_dates(log, column);

    const char *name =
        text_after(column->name, "is_") ? column->name + strlen("is_") : column->name;
    if (cell_is_one_of(name, WORDS("success", "succeeded", "ok", "passed", "pass")))
        return ROLE_SUCCESS;
    if (cell_is_one_of(name, WORDS("failed", "fail", "failure", "error", "crashed", "killed", "oom",
                                   "timed_out", "timedout")))
        return ROLE_FAILURE;
    /* Ones alone are a setting here: a limit of one second, or one run to warm up. */
    if (column->zeros && text_equal(name, "timeout"))
        return ROLE_FAILURE;
    return column->zeros && cell_is_one_of(name, WORDS("warmup", "warm_up")) ? ROLE_WARMUP
                                                                             : ROLE_METRIC;
}

static bool mostly_rises(const LogColumn *column)
{
    return column->numbers > 2 && 3 * column->tally.rises >= 2 * (column->numbers - 1);
}

/* Iterations are often mere repetitions, but not beside a loss, or a time that keeps growing. */
static bool follows_progress(const Log *log)
{
    for (guint i = 0; i < log->columns->len; i++) {
        const LogColumn *column = log_column(log, i);
        if (column->role == ROLE_METRIC &&
            (log_name_has(column,
                          WORDS("loss", "accuracy", "acc", "reward", "perplexity", "residual")) ||
             (log_name_has(column, WORDS("time", "elapsed", "timestamp")) && column->numbers > 5 &&
              10 * column->tally.rises >= 9 * (column->numbers - 1))))
            return true;
    }
    return false;
}

static bool take_as_step(Log *log, const char *const *names, bool if_rising)
{
    for (; *names; names++) {
        for (guint i = 0; i < log->columns->len; i++) {
            LogColumn *column = log_column(log, i);
            const char *slash = strrchr(column->name, '/');
            if (column->role == ROLE_METRIC && column->numbers &&
                (!if_rising || mostly_rises(column)) &&
                text_equal(slash ? slash + 1 : column->name, *names) &&
                (!slash || (if_rising && !column->tally.fractions))) {
                column->role = ROLE_STEP;
                return true;
            }
        }
    }
    return false;
}

static guint falls_of(const Log *log, const char *name)
{
    guint index;

    return g_ptr_array_find_with_equal_func(log->sheet->names, name, g_str_equal, &index)
               ? log_column(log, index)->tally.falls
               : G_MAXUINT;
}

static void choose_step(Log *log)
{
    /* Where a log counts both, steps are the finer, unless they start again in each epoch. */
    if (log->importer->options->step ||
        take_as_step(log,
                     falls_of(log, "step") > falls_of(log, "epoch")
                         ? WORDS("global_step", "epoch", "step")
                         : WORDS("step", "global_step", "epoch"),
                     false) ||
        take_as_step(log, WORDS("global_step", "_step", "step", "epoch"), true))
        return;
    if (follows_progress(log))
        take_as_step(log,
                     WORDS("iteration", "iter", "steps", "timestep", "update", "batch", "episode",
                           "round", "epochs"),
                     true);
}

static bool check_named(const Log *log, const char *option, GStrv listed, GError **err)
{
for (char **word = listed; word && *word; word++) {
        g_autofree char *name = column_name(*word);
        if (json_get(log->importer->file_factors, *word) ||
            (text_equal(option, "step") && text_equal(name, "none")) ||
            g_ptr_array_find_with_equal_func(log->sheet->names, name, g_str_equal, NULL))
            continue;

        g_autoptr(GString) known = g_string_new(NULL);
        for (guint i = 0; i < log->columns->len; i++)
            g_string_append_printf(known, "%s%s", i ? ", " : "", log_column(log, i)->name);
        return fail_usage(err, "--%s: there is no column \"%s\"; there are %s", option, *word,
                          known->str);
    }
    return true;
}

bool log_survey(Log *log, GError **err)
{
    name_columns(log);
    if (!check_named(log, "by", log->importer->options->by, err) || !check_named(log, "step", log->importer->options->step, err) || !survey_rows(log, err))
        return false;
    for (guint i = 0; i < log->columns->len; i++) {
        LogColumn *column = log_column(log, i);
        column->is_named_metric = lists_column(log->importer->options->metric, column->name);
        if (column->role == ROLE_METRIC && !column->is_named_metric)
            column->role = column->words > column->numbers ? role_of_text(log, column)
                                                           : role_of_numbers(log, column);
        if (column->role == ROLE_FACTOR && !check_not_merged(log, column, err))
            return false;
        if (i && !*column->name && (column->numbers || column->words))
            importer_note(log->importer, "unused_column", "--header and --columns can name it.",
                          "Column %u has no name, and was left out.", i + 1);
    }

    DecimalMark of_file = mark_of_file(log);
    choose_step(log);
    for (guint i = 0; i < log->columns->len; i++) {
        LogColumn *column = log_column(log, i);
        column->is_pooled |= column->role == ROLE_METRIC && log_looks_like_setting(column);
        if ((column->role == ROLE_METRIC || column->role == ROLE_STEP) &&
            !(check_numbers(log, column, err) && choose_mark(log, column, of_file, err)))
            return false;
    }
    return true;
}
