/* A log is read twice: once to learn what each column holds, and once for its rows. */
#pragma once

#include "record/cell.h"
#include "record/importer.h"
#include "record/sheet.h"

typedef enum {
    ROLE_METRIC,
    ROLE_FACTOR,
    ROLE_STEP,
    ROLE_STATUS,
    ROLE_EXIT_CODE,
    ROLE_SUCCESS,
    ROLE_FAILURE,
    ROLE_REASON,
    ROLE_WARMUP,
    ROLE_UNIT,     /* of other cells in its row */
    ROLE_CONSTANT, /* the same text on every row: a setting */
    ROLE_IGNORED,
} Role;

/* The first cell of some kind, for messages. */
typedef struct {
    char *text;
    long line;
} Witness;

typedef struct {
    const char *name;
    Role role;
    DecimalMark mark;
    Unit unit;              /* that its name or --unit gives; numbers are converted to it */
    const char *unit_given; /* by --unit */
    Quantity stated;        /* what the units in its cells, or those for its rows, measure */
    int unit_column;        /* which gives each row's unit, or -1 */
    guint numbers, words, zeros, ones;
    bool words_vary, says_ok, says_failed, holds_durations;
    Witness word, needs[DECIMAL_MARKS], either_mark;
    Witness with_unit, other_unit, other_quantity, without_unit, above_one;
} LogColumn;

typedef struct {
    Importer *importer;
    Sheet *sheet;
    GArray *columns;
    GHashTable *skipped_lines;
    GStrv missing_words, ok_words;
    long names_line; /* the last row of words that numbers follow: perhaps the true header */
    bool has_summary, summary_words_are_data;
} Log;

static inline LogColumn *log_column(const Log *log, guint index)
{
    return &g_array_index(log->columns, LogColumn, index);
}

/* The first reading: fills in the columns and the lines to skip, or says what is ambiguous. */
bool log_survey(Log *log, GError **err);
bool log_cell_is_missing(const Log *log, const char *text);
void log_witness(Witness *first, const char *text, long line);

/* Units come from a column's name, from --unit, from its cells, or from a column of units. */
void log_name_unit(const Log *log, LogColumn *column);
void log_survey_unit(LogColumn *column, const CellNumber *number, const char *text, long line);
bool log_is_unit_column(const LogColumn *column);
bool log_settle_units(const Log *log, GError **err);
/* A cell of the current row, in its column's unit; NaN if it is no number. */
bool log_read_number(const Log *log, const LogColumn *column, const char *text, double *value,
                     GError **err);
