#include "import/csv_units.h"

#include <math.h>

#include "base/shell.h"
#include "base/text.h"

static Unit unit_in_name(const char *name)
{
    g_auto(GStrv) parts = text_split(name, "_ ()[]");
    const char *last = *parts ? parts[g_strv_length(parts) - 1] : "";

    /* Without brackets these are rarely units: time_min, model_b. */
    bool unclear = cell_is_one_of(last, WORDS("b", "h", "min")) && g_str_has_suffix(name, last);
    return unit_named(unclear ? "" : last);
}

void log_name_unit(const Log *log, LogColumn *column)
{
    JSON_EACH (given, log->options->unit) {
        g_autofree char *name = column_name(given->string ? given->string : "");
        if (text_equal(name, column->name))
            column->unit_given = given->valuestring;
    }
    column->unit = column->unit_given ? unit_named(column->unit_given) : unit_in_name(column->name);
    column->unit_column = -1;
    column->holds_durations = column->unit.of == QUANTITY_TIME ||
                              log_name_has(column, WORDS("elapsed", "duration", "runtime"));
}

void log_survey_unit(LogColumn *column, const CellNumber *number, const char *text, long line)
{
    if (number->unit.of == QUANTITY_NONE) {
        example_keep(&column->without_unit, text, line);
        if (fabs(fmin(number->as[DECIMAL_POINT], number->as[DECIMAL_COMMA])) > 1)
            example_keep(&column->above_one, text, line);
        return;
    }
    if (!column->with_unit.line)
        column->stated = number->unit.of;
    example_keep(&column->with_unit, text, line);
    if (number->unit.of != column->stated)
        example_keep(&column->other_quantity, text, line);
    if (number->unit.size != column->unit.size)
        example_keep(&column->other_unit, text, line);
}

bool log_is_unit_column(const LogColumn *column)
{
    return text_equal(column->name, "time_unit") ||
           (log_name_has(column, WORDS("unit", "units")) && column->stated != QUANTITY_NONE);
}

/* "latency_unit" is for latency, and a unit of time is for whatever is named like a time. */
static bool takes_unit_from(const LogColumn *column, const LogColumn *units)
{
    g_autofree char *own = g_strconcat(column->name, "_unit", NULL);

    if (text_equal(own, units->name))
        return true;
    if (!cell_is_one_of(units->name, WORDS("unit", "units", "time_unit")) ||
        unit_in_name(column->name).of != QUANTITY_NONE)
        return false;
    return column->unit.of == units->stated ||
           (units->stated == QUANTITY_TIME &&
            (g_str_has_suffix(column->name, "time") ||
             log_name_has(column, WORDS("latency", "elapsed", "duration"))));
}

static bool attach_unit_column(const Log *log, guint index, GError **err)
{
    const LogColumn *units = log_column(log, index);
    LogColumn *only = NULL;
    guint metrics = 0, attached = 0;

    LIST_EACH (LogColumn, column, log->columns) {
        if (column->role != ROLE_METRIC || !column->without_unit.line)
            continue;
        only = metrics++ ? NULL : column;
        if (takes_unit_from(column, units)) {
            column->unit_column = (int)index;
            attached++;
        }
    }
    if (units->role == ROLE_FACTOR)
        return true;
    if (!attached && only && unit_in_name(only->name).of == QUANTITY_NONE) {
        only->unit_column = (int)index;
        return true;
    }
    return attached || !metrics || !log_words_vary(units) ||
           fail(err,
                "line %ld: it is not clear which column \"%s\" gives the unit of; "
                "--unit=COLUMN=%s names it, and --ignore=%s leaves the units out",
                units->word.line, units->name, units->stated == QUANTITY_SIZE ? "B" : "s",
                shell_quoted(units->name));
}

static bool check_units(const LogColumn *column, GError **err)
{
    const Example *first = &column->with_unit, *other = &column->other_quantity;
    const Example *bare =
        column->stated == QUANTITY_FRACTION ? &column->above_one : &column->without_unit;

    if (other->line)
        return fail(err,
                    "column \"%s\" has %s on line %ld but %s on line %ld; make them agree, or give "
                    "--ignore=%s",
                    column->name, first->text, first->line, other->text, other->line,
                    shell_quoted(column->name));
    if (first->line && column->unit.of != column->stated &&
        (column->unit_given ? column->stated != QUANTITY_FRACTION
                            : column->unit.of != QUANTITY_NONE))
        return fail(err,
                    "line %ld: %s cannot be converted to the unit of column \"%s\"; give another "
                    "with --unit=%s=UNIT, or --ignore=%s",
                    first->line, first->text, column->name, shell_quoted(column->name),
                    shell_quoted(column->name));
    if (!column->other_unit.line || !bare->line || column->unit_column >= 0 ||
        (column->unit_given && column->unit.of == column->stated))
        return true;
    return fail(err,
                "column \"%s\" has a unit on line %ld (%s) but none on line %ld (%s); "
                "--unit=%s=%s gives the missing one, and --ignore=%s leaves the column out",
                column->name, column->other_unit.line, column->other_unit.text, bare->line,
                bare->text, shell_quoted(column->name),
                column->stated == QUANTITY_FRACTION ? "%" : "UNIT", shell_quoted(column->name));
}

bool log_settle_units(const Log *log, GError **err)
{
    for (guint i = 0; i < log->columns->len; i++) {
        const LogColumn *column = log_column(log, i);
        bool has_units = column->role == ROLE_UNIT ||
                         (column->role == ROLE_FACTOR && log_is_unit_column(column));
        if (has_units && !attach_unit_column(log, i, err))
            return false;
    }
    LIST_EACH (LogColumn, column, log->columns) {
        if (column->role != ROLE_METRIC && column->role != ROLE_STEP)
            continue;
        if (!check_units(column, err))
            return false;
        if (column->unit_column >= 0 && !column->with_unit.line)
            column->stated = log_column(log, column->unit_column)->stated;
    }
    return true;
}

const char *log_stated_unit(const LogColumn *column)
{
    if (column->role != ROLE_METRIC || !column->numbers || column->unit_given ||
        column->unit.of != QUANTITY_NONE)
        return NULL;
    return column->stated == QUANTITY_TIME ? "s" : column->stated == QUANTITY_SIZE ? "B" : NULL;
}

static bool read_row_unit(const Log *log, const LogColumn *column, Unit *unit, GError **err)
{
    const char *text = delimited_cell(log->file, column->unit_column);
    const char *name = log_column(log, column->unit_column)->name;

    *unit = unit_named(text);
    return (unit->of != QUANTITY_NONE && unit->of == column->stated &&
            (!column->unit_given || unit->of == column->unit.of)) ||
           fail(err,
                "line %ld: %s \"%s\" cannot be converted to the unit of column \"%s\"; --ignore=%s "
                "leaves the units out",
                log->file->line, name, text, column->name, shell_quoted(name));
}

bool log_read_number(const Log *log, const LogColumn *column, const char *text, double *value,
                     GError **err)
{
    CellNumber number;

    *value = NAN;
    if (!cell_number(text, &number) || (log->options->missing && log_cell_is_missing(log, text)))
        return true;
    if (number.unit.of == QUANTITY_NONE && column->unit_column >= 0 &&
        !read_row_unit(log, column, &number.unit, err))
        return false;
    *value = number.as[column->mark];
    if (number.unit.of == QUANTITY_FRACTION)
        *value /= column->unit.of == QUANTITY_FRACTION ? 1 : 100;
    else if (number.unit.of != QUANTITY_NONE)
        *value *= number.unit.size / column->unit.size;
    return true;
}
