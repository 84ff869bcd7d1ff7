/* A log is read twice: once to learn what each column holds, and once for its rows. */
#pragma once

#include "import/cell.h"
#include "import/delimited.h"
#include "import/importer.h"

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
    long names_line;   /* the last row of words that numbers follow: perhaps the true header */
    long heading_line; /* the previous row, if it could head another table; else 0 */
    guint heading_width, widest; /* in cells: of that row, and of any row so far */
    bool has_summary, summary_words_are_data;
} Log;

static inline LogColumn *log_column(const Log *log, guint index)
{
    return &g_array_index(log->columns, LogColumn, index);
}

bool csv_recognise(const ImportInput *input);
bool csv_read(Importer *importer, const ImportInput *input, GError **err);
