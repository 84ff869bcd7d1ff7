/* What is known of a log and its columns while it is read. */
#pragma once

#include "import/cell.h"
#include "import/delimited.h"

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

/* The start of the first cell of some kind, for messages. The line is 0 if there is none. */
typedef struct {
    char text[64];
    long line;
} Example;

#define MOST_LEVELS_NOTICED 32

/* Of a column's numbers so far. */
typedef struct {
    guint zeros, ones, dates, small, fractions;
    double latest;
    guint rises, falls; /* from one number to the next */
    guint distinct;     /* counted up to one more than the most that are kept */
    double levels[MOST_LEVELS_NOTICED];
    guint repeats[MOST_LEVELS_NOTICED];
} Tally;

typedef struct {
    const char *name;
    Role role;
    bool is_named_metric; /* by --metric */
    bool is_pooled;       /* it looks like a setting, and is no factor */
    bool holds_durations;

    guint numbers;
    DecimalMark mark;
    Tally tally;
    Example date, needs[DECIMAL_MARKS], either_mark;

    Unit unit;              /* that its name or --unit gives; numbers are converted to it */
    const char *unit_given; /* by --unit */
    Quantity stated;        /* what the units in its cells, or those for its rows, measure */
    int unit_column;        /* which gives each row's unit, or -1 */
    Example with_unit, other_unit, other_quantity, without_unit, above_one;

    guint words;
    bool says_ok, says_failed;
    bool label_repeats; /* from one row to the next */
    GHashTable *labels; /* its different texts, until there are more than are noticed */
    const char *first_label;
    Example word;
    char *latest_label;
    Example blank_label; /* the label above the first empty cell, and that cell's line */
} LogColumn;

typedef struct {
    Importer *importer;
    const ImportOptions *options;
    Delimited *file;
    GPtrArray *columns;
    GHashTable *skipped_lines;
    GHashTable *crash_lines; /* text such as "Segmentation fault" in place of a row */
    long names_line;         /* the last row of words that numbers follow: perhaps the header */
} Log;

Log *log_open(Importer *importer, const ImportInput *input, GError **err);
void log_free(Log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Log, log_free)

static inline LogColumn *log_column(const Log *log, guint index)
{
    return log->columns->pdata[index];
}

/* NULL if there is none. */
LogColumn *log_column_named(const Log *log, const char *name);
bool log_cell_is_missing(const Log *log, const char *text);
/* Whether one of the words in its name is among these. */
bool log_name_has(const LogColumn *column, const char *const *words);
bool log_words_vary(const LogColumn *column);
/* Keeps it if it is the first. */
void example_keep(Example *first, const char *text, long line);
