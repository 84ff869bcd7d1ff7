#include "import/csv_numbers.h"

#include <math.h>
#include <string.h>

#include "base/shell.h"
#include "base/text.h"
#include "import/csv.h"
#include "import/csv_survey.h"
#include "import/csv_units.h"

/* Spreadsheets count days from the end of 1899. These are 2000-01-01 and 2050-01-01. */
#define FIRST_SERIAL_DATE 36526
#define LAST_SERIAL_DATE 54789
/* In some locales a spreadsheet turns 1.5 into the first of May, and so on up to 31.12. */
#define ABOVE_DAY_AND_MONTH 32
#define FEWEST_DATES_IN_ORDER 4
#define SUMMARY_TOLERANCE 1e-3

static double plain_value(const CellNumber *number)
{
    return number->as[isnan(number->as[DECIMAL_POINT]) ? DECIMAL_COMMA : DECIMAL_POINT];
}

static bool could_be_date(double value)
{
    return value >= FIRST_SERIAL_DATE && value < LAST_SERIAL_DATE;
}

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
    double value = plain_value(number) * number->unit.size, step = value - tally->mean;
    bool first = column->numbers == 1;

    tally->mean += step / column->numbers;
    tally->squares += step * (value - tally->mean);
    tally->least = first ? value : fmin(tally->least, value);
    tally->most = first ? value : fmax(tally->most, value);
    tally->descends = tally->descends || value < tally->most;
    tally->rises += !first && value > tally->latest;
    tally->falls += !first && value < tally->latest;
    tally->latest = value;
    tally->small += fabs(value) < ABOVE_DAY_AND_MONTH;
    tally->fractions += value != floor(value);
    tally_level(tally, value);
    if (could_be_date(value) && number->unit.of == QUANTITY_NONE) {
        tally->dates++;
        log_witness(&column->date, text, line);
    }
}

static bool rounds_to(double exact, const CellNumber *number, const char *text)
{
    const char *mark = strpbrk(text, ".,");
    double decimals = mark ? (double)strspn(mark + 1, G_CSET_DIGITS) : 0;

    exact /= number->unit.size;
    return fabs(plain_value(number) - exact) <=
           fmax(pow(10, -decimals) / 2, SUMMARY_TOLERANCE * fabs(exact));
}

static bool cell_sums_up(const LogColumn *column, const char *label, const char *text)
{
    const Tally *tally = &column->tally;
    CellNumber number;

    if (column->role != ROLE_METRIC || !column->numbers || !cell_number(text, &number))
        return true;
    if (cell_is_one_of(label, WORDS("mean", "average", "avg")))
        return rounds_to(tally->mean, &number, text);
    if (cell_is_one_of(label, WORDS("median", "geomean")))
        return plain_value(&number) * number.unit.size >= tally->least &&
               plain_value(&number) * number.unit.size <= tally->most;

    /* What is left is a spread, of the sample or of the population. */
    double power = cell_is_one_of(label, WORDS("variance")) ? 1 : 0.5;
    return rounds_to(pow(tally->squares / column->numbers, power), &number, text) ||
           rounds_to(pow(tally->squares / MAX(1, column->numbers - 1), power), &number, text);
}

bool log_row_sums_up(const Log *log, const char *label)
{
    for (guint i = 0; i < log->sheet->cells->len; i++) {
        if (!cell_sums_up(log_column(log, i), label, sheet_cell(log->sheet, i)))
            return false;
    }
    return true;
}

Role log_role_of_dates(const Log *log, LogColumn *column)
{
    const Tally *tally = &column->tally;
    bool all = tally->dates == column->numbers && column->unit.of == QUANTITY_NONE;
    bool among_small = tally->dates + tally->small == column->numbers && tally->fractions &&
                       tally->small >= tally->dates;
    bool in_order =
        !tally->descends && tally->dates >= FEWEST_DATES_IN_ORDER && tally->most > tally->least;

    if (!tally->dates)
        return ROLE_METRIC;
    if (all && log_name_has(column, WORDS("date", "datetime", "timestamp", "day", "when", "at",
                                          "started", "finished", "created"))) {
        g_autofree char *remedy = g_strdup_printf(
            "If it is a measurement, import with --metric=%s.", shell_quoted(column->name));
        importer_note(log->importer, "serial_date", remedy,
                      "Column \"%s\" holds a spreadsheet's dates, such as %s, and was left out.",
                      column->name, column->date.text);
        return ROLE_IGNORED;
    }
    if (among_small || (all && (in_order || log_name_has(column, WORDS("time"))))) {
        column->may_hold_dates = true;

        g_autofree char *remedy = g_strdup_printf(
            "If so, correct it, or import with --ignore=%s. --metric=%s says that it is not.",
            shell_quoted(column->name), shell_quoted(column->name));
        importer_note(log->importer, "serial_date", remedy,
                      "%s: line %ld: %s in column \"%s\" could be a spreadsheet's date.",
                      log->importer->label, column->date.line, column->date.text, column->name);
    }
    return ROLE_METRIC;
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
    const GArray *values = columns_find(&((TableVariant *)variant)->metrics, name);
    double least = NAN, most = NAN;

    for (guint i = 0; values && i < values->len; i++) {
        least = fmin(least, g_array_index(values, double, i));
        most = fmax(most, g_array_index(values, double, i));
    }
    return least < most;
}

void log_note_settings(const Log *log, GHashTable *variants)
{
    guint metrics = 0;

    for (guint i = 0; i < log->columns->len; i++)
        metrics += log_column(log, i)->role == ROLE_METRIC && log_column(log, i)->numbers;
    for (guint i = 0; metrics > 1 && i < log->columns->len; i++) {
        const LogColumn *column = log_column(log, i);
        if (column->role != ROLE_METRIC || !log_looks_like_setting(column) ||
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
