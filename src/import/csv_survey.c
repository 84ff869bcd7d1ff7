#include "import/csv_survey.h"

#include <string.h>

#include "base/hash.h"
#include "base/shell.h"
#include "base/text.h"
#include "import/csv_numbers.h"
#include "import/csv_rows.h"
#include "import/csv_units.h"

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
    if (!*name || lists_column(log->options->ignore, name))
        return ROLE_IGNORED;
    if (lists_column(log->options->by, name))
        return ROLE_FACTOR;
    if (lists_column(log->options->step, name))
        return ROLE_STEP;
    if (lists_column(log->options->metric, name))
        return ROLE_METRIC;
    if (cell_is_one_of(name, WORDS("status", "outcome")))
        return ROLE_STATUS;
    if (cell_is_one_of(name, WORDS("exit", "exit_code", "exitcode", "exit_status", "exitstatus",
                                   "exitval", "exit_value", "return_code", "returncode", "retcode",
                                   "rc")))
        return ROLE_EXIT_CODE;
    /* GNU parallel logs a job that was killed with an Exitval of 0. */
    if (text_equal(name, "signal") && log_column_named(log, "exitval"))
        return ROLE_EXIT_CODE;
    return ROLE_METRIC;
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
        !g_hash_table_contains(column->labels, text)) {
        char *label = g_strdup(text);
        g_hash_table_add(column->labels, label);
        column->first_label = column->first_label ? column->first_label : label;
    }
    if (column->stated == QUANTITY_NONE && !column->numbers)
        column->stated = unit_named(text).of;
    example_keep(&column->word, text, line);
}

/* In our own exports, where one in a thousand is spelled like a number. */
static bool is_our_uid(const LogColumn *column, const char *text)
{
    return is_uid(text) && !strchr(text, '.') &&
           cell_is_one_of(column->name, WORDS("point", "machine"));
}

static void survey_cell(const Log *log, LogColumn *column, const char *text)
{
    long line = log->file->line;
    CellNumber number;

    if (log->options->missing && log_cell_is_missing(log, text))
        return;
    if (!is_our_uid(column, text) && cell_number(text, &number) &&
        (!number.may_be_time_of_day || column->holds_durations)) {
        log_survey_unit(column, &number, text, line);
        log_tally_number(column, &number, text, line);
    } else if (!cell_is_missing(text)) {
        survey_word(column, text, line);
    }
}

static void survey_label(LogColumn *column, const char *text, long line)
{
    if (!*text && column->latest_label)
        example_keep(&column->blank_label, column->latest_label, line);
    if (!*text || column->label_repeats)
        return;
    column->label_repeats = text_equal(text, column->latest_label) && !column->blank_label.line;
    g_free(column->latest_label);
    column->latest_label = g_strdup(text);
}

/* A spreadsheet saves a merged cell as its label, and then as blanks. Our own exports have none. */
static bool check_not_merged(const Log *log, const LogColumn *column, GError **err)
{
    return !column->blank_label.line || column->label_repeats || log_column_named(log, "point") ||
           fail(err,
                "line %ld: column \"%s\" is empty under \"%s\", as in a merged cell; fill in "
                "the label, or write none if it is a level of its own",
                column->blank_label.line, column->name, column->blank_label.text);
}

/* Returns whether the row holds a number. */
static bool survey_row(const Log *log)
{
    bool any = false;

    for (guint i = 0; i < log->file->cells->len; i++) {
        LogColumn *column = log_column(log, i);
        guint before = column->numbers;
        survey_cell(log, column, delimited_cell(log->file, i));
        if (column->role == ROLE_FACTOR)
            survey_label(column, delimited_cell(log->file, i), log->file->line);
        any = any || column->numbers > before;
    }
    return any;
}

static bool survey_rows(Log *log, GError **err)
{
    Delimited *file = log->file;
    g_autoptr(GError) fault = NULL;
    g_autoptr(GPtrArray) doubted = g_ptr_array_new_with_free_func(g_free);
    LogRows seen = {.doubted = doubted};
    long first_short = 0, only_words = 0;
    bool is_row;

    while (delimited_next(file, &fault) && log_sort_record(log, &seen, &is_row, &fault) &&
           importer_count_cells(log->importer, log->columns->len, &fault)) {
        if (!is_row)
            continue;
        if (!first_short && seen.width < log->columns->len)
            first_short = file->line;
        if (survey_row(log))
            log->names_line = only_words;
        else
            only_words = file->line;
    }
    if (fault)
        return fail(err, "%s", fault->message);
    if (first_short)
        importer_note(log->importer, "short_row", "Check that no earlier cell was lost.",
                      "%s: line %ld is the first with fewer cells than the header; its last "
                      "columns count as missing.",
                      log->importer->label, first_short);
    return log_check_rows(&seen, err);
}

static bool check_numbers(const Log *log, const LogColumn *column, GError **err)
{
    if (!column->words)
        return true;

    const Example *word = &column->word;
    g_autofree char *header =
        log->names_line
            ? g_strdup_printf("--header=%ld if that line is the header, ", log->names_line)
            : g_strdup("");
    if (cell_number(word->text, &(CellNumber){0}))
        return fail(err,
                    "line %ld: %s in column \"%s\" could be a time of day; give --unit=%s=s if it "
                    "is a duration, or --ignore=%s to leave the column out",
                    word->line, word->text, column->name, shell_quoted(column->name),
                    shell_quoted(column->name));
    return fail(err,
                "line %ld: \"%s\" in column \"%s\" is not a number; give %s--missing=WORD if it "
                "means no value, --by=%s if the column names variants, or --ignore=%s to leave "
                "it out",
                word->line, word->text, column->name, header, shell_quoted(column->name),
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
    if (cell_is_one_of(column->name, WORDS("warmup", "warm_up")) && log_words_vary(column))
        return ROLE_WARMUP;
    if (!log_words_vary(column) && !column->numbers && !column->says_failed)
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
static Role role_of_numbers(const LogColumn *column)
{
    if (cell_is_one_of(column->name, WORDS("success", "succeeded", "ok")) &&
        !column->needs[DECIMAL_POINT].line && !column->needs[DECIMAL_COMMA].line &&
        !column->either_mark.line)
        return ROLE_SUCCESS;
    if (!column->numbers || column->tally.zeros + column->tally.ones < column->numbers)
        return ROLE_METRIC;

    const char *name =
        text_after(column->name, "is_") ? column->name + strlen("is_") : column->name;
    if (cell_is_one_of(name, WORDS("success", "succeeded", "ok", "passed", "pass")))
        return ROLE_SUCCESS;
    if (cell_is_one_of(name, WORDS("failed", "fail", "failure", "error", "crashed", "killed", "oom",
                                   "timed_out", "timedout")))
        return ROLE_FAILURE;
    /* Ones alone are a setting here: a limit of one second, or one run to warm up. */
    if (column->tally.zeros && text_equal(name, "timeout"))
        return ROLE_FAILURE;
    return column->tally.zeros && cell_is_one_of(name, WORDS("warmup", "warm_up")) ? ROLE_WARMUP
                                                                                   : ROLE_METRIC;
}

static bool mostly_rises(const LogColumn *column)
{
    return column->numbers > 2 && 3 * column->tally.rises >= 2 * (column->numbers - 1);
}

/* Iterations are often mere repetitions, but not beside a loss, or a time that keeps growing. */
static bool follows_progress(const Log *log)
{
    LIST_EACH (const LogColumn, column, log->columns) {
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
        LIST_EACH (LogColumn, column, log->columns) {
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
    const LogColumn *column = log_column_named(log, name);
    return column ? column->tally.falls : G_MAXUINT;
}

static void choose_step(Log *log)
{
    /* Where a log counts both, steps are the finer, unless they start again in each epoch. */
    if (log->options->step ||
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
            (text_equal(option, "step") && text_equal(name, "none")) || log_column_named(log, name))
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
    LIST_EACH (LogColumn, column, log->columns) {
        column->role = role_by_name(log, column->name);
        column->is_named_metric = lists_column(log->options->metric, column->name);
        log_name_unit(log, column);
    }
    if (!check_named(log, "by", log->options->by, err) ||
        !check_named(log, "step", log->options->step, err) || !survey_rows(log, err))
        return false;
    for (guint i = 0; i < log->columns->len; i++) {
        LogColumn *column = log_column(log, i);
        if (column->role == ROLE_METRIC && !column->is_named_metric)
            column->role = column->words > column->numbers ? role_of_text(log, column)
                                                           : role_of_numbers(column);
        if (column->role == ROLE_FACTOR && !check_not_merged(log, column, err))
            return false;
        if (i && !*column->name && (column->numbers || column->words))
            importer_note(log->importer, "unused_column", "--header and --columns can name it.",
                          "Column %u has no name, and was left out.", i + 1);
    }
    choose_step(log);
    LIST_EACH (LogColumn, column, log->columns) {
        if (column->role == ROLE_METRIC && !column->is_named_metric &&
            !log_check_dates(column, err))
            return false;
        column->is_pooled |= column->role == ROLE_METRIC && log_looks_like_setting(column);
        if ((column->role == ROLE_METRIC || column->role == ROLE_STEP) &&
            !(check_numbers(log, column, err) && log_choose_mark(log, column, err)))
            return false;
    }
    return true;
}
