#include "import/csv_numbers.h"

#include <math.h>
#include <string.h>

#include "base/shell.h"
#include "base/text.h"

/* Spreadsheets count days from the end of 1899. These are 2000-01-01 and 2050-01-01. */
#define FIRST_SERIAL_DATE 36526
#define LAST_SERIAL_DATE 54789
/* In some locales a spreadsheet turns 1.5 into the first of May, and so on up to 31.12. */
#define ABOVE_DAY_AND_MONTH 32
#define FEWEST_DATES_IN_ORDER 4

static void tally_level(Tally *tally, double value)
{
    guint at = 0;

    if (tally->distinct > MOST_LEVELS_NOTICED)
        return;
    while (at < tally->distinct && tally->levels[at] != value)
        at++;
    tally->distinct += at == tally->distinct;
    if (at < MOST_LEVELS_NOTICED) {
        tally->levels[at] = value;
        tally->repeats[at]++;
    }
}

void log_tally_number(LogColumn *column, const CellNumber *number, const char *text, long line)
{
    Tally *tally = &column->tally;
    double point = number->as[DECIMAL_POINT], comma = number->as[DECIMAL_COMMA];
    double value = (isnan(point) ? comma : point) * number->unit.size;
    bool first = !column->numbers++, bare = number->unit.of == QUANTITY_NONE;

    if (point != comma)
        example_keep(isnan(comma)   ? &column->needs[DECIMAL_POINT]
                     : isnan(point) ? &column->needs[DECIMAL_COMMA]
                                    : &column->either_mark,
                     text, line);
    tally->zeros += bare && fmax(point, comma) == 0;
    tally->ones += bare && fmin(point, comma) == 1;
    tally->rises += !first && value > tally->latest;
    tally->falls += !first && value < tally->latest;
    tally->latest = value;
    tally->small += fabs(value) < ABOVE_DAY_AND_MONTH;
    tally->fractions += value != floor(value);
    tally_level(tally, value);
    if (bare && value >= FIRST_SERIAL_DATE && value < LAST_SERIAL_DATE) {
        tally->dates++;
        example_keep(&column->date, text, line);
    }
}

bool log_check_dates(const LogColumn *column, GError **err)
{
    const Tally *tally = &column->tally;
    bool all = tally->dates && tally->dates == column->numbers && column->unit.of == QUANTITY_NONE;
    bool among_small = tally->dates && tally->dates + tally->small == column->numbers &&
                       tally->fractions && tally->small >= tally->dates;
    bool in_order = !tally->falls && tally->rises && tally->dates >= FEWEST_DATES_IN_ORDER;
    bool named = log_name_has(column, WORDS("date", "datetime", "time", "timestamp", "day", "when",
                                            "at", "started", "finished", "created"));

    return !(among_small || (all && (in_order || named))) ||
           fail(err,
                "line %ld: %s in column \"%s\" could be a spreadsheet's date; correct it, or give "
                "--metric=%s if it is a measurement, or --ignore=%s to leave the column out",
                column->date.line, column->date.text, column->name, shell_quoted(column->name),
                shell_quoted(column->name));
}

/* The mark that the file's other numbers need, if they agree. */
static DecimalMark mark_of_file(const Log *log)
{
    bool needed[DECIMAL_MARKS] = {false, false};

    LIST_EACH (const LogColumn, column, log->columns) {
        const char *comma = column->needs[DECIMAL_COMMA].text;
        if ((column->role != ROLE_METRIC && column->role != ROLE_STEP) || column->words)
            continue;
        needed[DECIMAL_POINT] = needed[DECIMAL_POINT] || column->needs[DECIMAL_POINT].line;
        /* Points alone, as in 192.168.100.200, prove nothing. */
        needed[DECIMAL_COMMA] = needed[DECIMAL_COMMA] || strchr(comma, ',');
    }
    return needed[DECIMAL_POINT] == needed[DECIMAL_COMMA] ? DECIMAL_MARKS
           : needed[DECIMAL_POINT]                        ? DECIMAL_POINT
                                                          : DECIMAL_COMMA;
}

/* Semicolons are used for the sake of decimal commas; without them a point is a decimal point. */
static DecimalMark mark_by_context(const Log *log, const char *cell)
{
    DecimalMark of_file = mark_of_file(log);
    bool semicolons = log->file->delimiter == ';';

    if (of_file != DECIMAL_MARKS)
        return of_file;
    if (strchr(cell, ','))
        return semicolons ? DECIMAL_COMMA : DECIMAL_MARKS;
    return semicolons ? DECIMAL_MARKS : DECIMAL_POINT;
}

bool log_choose_mark(const Log *log, LogColumn *column, GError **err)
{
    const char *given = log->options->decimal;
    const Example *point = &column->needs[DECIMAL_POINT], *comma = &column->needs[DECIMAL_COMMA];

    if (point->line && comma->line)
        return fail(err,
                    "column \"%s\" has a decimal point on line %ld (%s) and a decimal comma on "
                    "line %ld (%s); make them agree, or give --ignore=%s",
                    column->name, point->line, point->text, comma->line, comma->text,
                    shell_quoted(column->name));
    column->mark = given         ? (text_equal(given, "comma") ? DECIMAL_COMMA : DECIMAL_POINT)
                   : point->line ? DECIMAL_POINT
                   : comma->line ? DECIMAL_COMMA
                   : !column->either_mark.line ? DECIMAL_POINT
                                               : mark_by_context(log, column->either_mark.text);
    if (column->mark == DECIMAL_MARKS)
        return fail(err,
                    "line %ld: %s in column \"%s\" could have a decimal mark or a thousands "
                    "separator; give --decimal=point or --decimal=comma",
                    column->either_mark.line, column->either_mark.text, column->name);

    const Example *contrary = column->mark == DECIMAL_POINT ? comma : point;
    return !contrary->line ||
           fail(err, "line %ld: %s in column \"%s\" is no number with --decimal=%s", contrary->line,
                contrary->text, column->name, given);
}

/* A sweep repeats every level equally often, which noise seldom does. Some names say enough. */
bool log_looks_like_setting(const LogColumn *column)
{
    const Tally *tally = &column->tally;

    if (column->is_named_metric || tally->distinct < 2 || tally->distinct > MOST_LEVELS_NOTICED ||
        column->unit.of == QUANTITY_TIME || column->stated == QUANTITY_TIME ||
        log_name_has(column, WORDS("time", "elapsed", "duration", "runtime", "latency", "run",
                                   "rep", "repeat", "repetition", "trial", "iter", "iteration",
                                   "round", "position", "index", "id", "seed", "fold", "epoch",
                                   "step", "loss", "acc", "accuracy")))
        return false;
    if (!tally->fractions &&
        (log_name_has(column, WORDS("threads", "nthreads", "workers", "procs", "nprocs", "jobs",
                                    "cores", "cpus", "gpus", "nodes")) ||
         cell_is_one_of(column->name, WORDS("n", "size", "batch_size", "block_size"))))
        return true;
    for (guint i = 1; i < tally->distinct; i++) {
        if (tally->repeats[i] != tally->repeats[0])
            return false;
    }
    return tally->repeats[0] > 1;
}

static gboolean varies_within(G_GNUC_UNUSED void *levels, void *variant, void *name)
{
    return json_get(((TableVariant *)variant)->description->mix, name) != NULL;
}

void log_note_settings(const Log *log, GHashTable *variants)
{
    guint metrics = 0;

    for (guint i = 0; i < log->columns->len; i++)
        metrics += log_column(log, i)->role == ROLE_METRIC && log_column(log, i)->numbers;
    for (guint i = 0; metrics > 1 && i < log->columns->len; i++) {
        const LogColumn *column = log_column(log, i);
        if (column->role != ROLE_METRIC || !column->is_pooled ||
            !g_hash_table_find(variants, varies_within, (void *)column->name))
            continue;

        g_autofree char *remedy = g_strdup_printf(
            "If it tells variants apart, import with --by=%s.", shell_quoted(column->name));
        importer_note(log->importer, "possible_factor", remedy,
                      "Column \"%s\" looks like a setting, but was read as a metric, so its "
                      "levels are pooled.",
                      column->name);
    }
}
