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
    ROLE_TIME_UNIT, /* of the row's columns that end in "time" */
    ROLE_CONSTANT,  /* the same text on every row: a setting */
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
    double seconds; /* the unit to which cells that state their own are converted */
    guint numbers, words;
    bool words_vary, says_ok, says_failed;
    Witness word, needs[DECIMAL_MARKS], either_mark, with_unit, without_unit;
} LogColumn;

typedef struct {
    Importer *importer;
    Sheet *sheet;
    GArray *columns;
    GHashTable *skipped_lines;
    GStrv missing_words, ok_words;
} Log;

static inline LogColumn *log_column(const Log *log, guint index)
{
    return &g_array_index(log->columns, LogColumn, index);
}

/* The first reading: fills in the columns and the lines to skip, or says what is ambiguous. */
bool log_survey(Log *log, GError **err);
bool log_cell_is_missing(const Log *log, const char *text);
