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

#define MOST_LEVELS_NOTICED 32

/* Of a column's numbers so far. */
typedef struct {
    double mean, squares, least, most;
    guint dates, small, fractions;
    double latest;
    guint rises, falls; /* from one number to the next */
    bool descends;
    guint distinct; /* counted up to one more than the most that are kept */
    double levels[MOST_LEVELS_NOTICED];
    guint repeats[MOST_LEVELS_NOTICED];
} Tally;

typedef struct {
    const char *name;
    Role role;
    DecimalMark mark;
    Unit unit;              /* that its name or --unit gives; numbers are converted to it */
    const char *unit_given; /* by --unit */
    Quantity stated;        /* what the units in its cells, or those for its rows, measure */
    int unit_column;        /* which gives each row's unit, or -1 */
    guint numbers, words, zeros, ones;
    bool is_named_metric; /* by --metric */
    bool is_pooled;       /* it looks like a setting, and is no factor */
    GHashTable *labels;   /* its different texts, until there are more than are noticed */
    bool label_repeats;   /* from one row to the next */
    char *latest_label;
    Witness blank_label; /* the label above the first empty cell, and that cell's line */
    bool may_hold_dates, words_vary, says_ok, says_failed, holds_durations;
    Witness word, needs[DECIMAL_MARKS], either_mark;
    Witness with_unit, other_unit, other_quantity, without_unit, above_one, date;
    Tally tally;
} LogColumn;

typedef struct {
    Importer *importer;
    Sheet *sheet;
    GArray *columns;
    GHashTable *skipped_lines;
    GHashTable *crash_lines; /* text such as "Segmentation fault" in place of a row */
    GStrv missing_words, ok_words;
    long names_line;   /* the last row of words that numbers follow: perhaps the true header */
    long heading_line; /* the previous row, if it could head another table; else 0 */
    guint heading_width, widest; /* in cells: of that row, and of any row so far */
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
bool log_name_has(const LogColumn *column, const char *const *words);

/* Why the current record is no measurement, or NULL. `rows` were measurements before it. */
const char *log_reason_to_skip(Log *log, guint rows, guint previous_width);
/* Whether the current record is nothing but a message that a run has crashed. */
bool log_tells_of_crash(const Log *log);
/* Fails if the current record is the first row of a narrower table. */
bool log_check_same_table(Log *log, GError **err);

void log_tally_number(LogColumn *column, const CellNumber *number, const char *text, long line);
/* Whether the current record's numbers are that mean, median or spread of the rows above. */
bool log_row_sums_up(const Log *log, const char *label);
/* A metric, unless it is surely a spreadsheet's dates; either way, dates get a note. */
Role log_role_of_dates(const Log *log, LogColumn *column);
bool log_looks_like_setting(const LogColumn *column);
/* After the rows are read into the variants, notes the metrics that look like factors. */
void log_note_settings(const Log *log, GHashTable *variants);

/* Units come from a column's name, from --unit, from its cells, or from a column of units. */
void log_name_unit(const Log *log, LogColumn *column);
void log_survey_unit(LogColumn *column, const CellNumber *number, const char *text, long line);
bool log_is_unit_column(const LogColumn *column);
bool log_settle_units(const Log *log, GError **err);
/* The unit that its cells were converted to, where its name and --unit give none; or NULL. */
const char *log_stated_unit(const LogColumn *column);
/* A cell of the current row, in its column's unit; NaN if it is no number. */
bool log_read_number(const Log *log, const LogColumn *column, const char *text, double *value,
                     GError **err);
