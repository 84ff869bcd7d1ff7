/* The one table that every analysis reads: a row for each repetition, grouped by variant. */
#pragma once

#include <math.h>

#include "base/json.h"

typedef enum {
    ROW_OK,
    ROW_UNAVAILABLE,
    ROW_FAILED,
    ROW_TIMEOUT,
    ROW_WRONG_OUTPUT,
    ROW_STATUSES
} RowStatus;

const char *row_status_name(RowStatus status);
/* ROW_STATUSES if there is none of that name. */
RowStatus row_status_named(const char *name);

/* One sitting on one machine. Only rows of the same recording and round are a pair. */
typedef struct {
    char *experiment; /* a CID, or NULL if nothing was stored */
    cJSON *header;    /* id, plan, machine and so on: see docs/store.md */
    cJSON *outcome;   /* NULL until it has run to its end */
    bool under_way;   /* this ckx is making its runs, and looks at them as it goes */
    int rounds;       /* that any of its runs reached, warm-ups apart */
    int index;
    int sitting; /* as index, but the shares of one plan, made on several machines, have one */
} Recording;

/* A share's id is that of the whole, this, and its number. */
#define SHARE_SEPARATOR "_"

/* The id of the whole, if the recording is a share; else NULL. */
static inline const char *recording_share_of(const Recording *recording)
{
    return json_text(json_get(recording->header, "share"), "of");
}

/* Results from elsewhere were not taken in shared rounds, so none of their rows are a pair. */
static inline bool recording_is_imported(const Recording *recording)
{
    return json_get(recording->header, "imported") != NULL;
}

/* The first release, which wrote no `cpus`, took a number from the output without its unit. */
static inline bool recording_has_bare_numbers(const Recording *recording)
{
    return !recording_is_imported(recording) && !json_get(recording->header, "cpus");
}

typedef struct {
    const Recording *recording;
    const char *point, *reason; /* from table_intern */
    int round, position;
    RowStatus status : 8; /* bit-fields, since there may be millions of rows */
    bool warmup : 1, left_processes : 1;
    bool tree : 1;         /* its peak_rss is that of several processes */
    guint8 memory_samples; /* of that tree, counted up to 255 */
    int repetition;        /* within its point, warm-ups apart; variant_add_row counts it */
    double step;           /* where the variant has a step name; NaN if the row has none */
} Row;

/* Named columns of numbers, in order of first appearance. A missing value is NaN. */
typedef struct {
    GPtrArray *names;
    GHashTable *values;
    size_t gaps; /* the cells that were filled in only to reach a later row */
} Columns;

/* A value that was given, but was infinite or no number, is kept as a NaN with a sign. */
static inline bool value_was_not_finite(double value)
{
    return isnan(value) && signbit(value);
}

/* Runs that each name new metrics would take memory by the square of their number. */
#define TABLE_MAX_GAPS 50000000

/*
 * NaN is no value, and an infinity one that was not finite. Past the limit on gaps it sets nothing,
 * and table_count_gaps or table_check_gaps then fails.
 */
void columns_set(Columns *columns, const char *name, guint row, double value);
double columns_get(const Columns *columns, const char *name, guint row);
/* NULL if there is no such column. It may be shorter than the variant's rows. */
const GArray *columns_find(const Columns *columns, const char *name);

/* The values that one run gave for a metric, step by step. */
typedef struct {
    const char *metric; /* from table_intern */
    guint row;
    GArray *values;
} Series;

typedef struct {
    char *name;
    const Recording *recording; /* the first that it appears in */
    cJSON *factors;             /* {factor: level} */
    cJSON *choices;             /* {flat key: text}: all that was set, varied or not */
    cJSON *details;             /* provenance: dependencies, device, libraries and so on */
    GArray *rows;
    Columns metrics, parts;
    GHashTable *logged; /* {metric: its column as it was read}, where that has been replaced */
    GArray *series;
    guint failures_left_out; /* by --where */
    int counted[2];          /* the latest point's repetitions and warm-ups */
} TableVariant;

typedef struct Table {
    GPtrArray *recordings, *variants;
    GStringChunk *strings;
    struct Table *choosing; /* the stages of a search before its confirmation, or NULL */
    size_t gaps;            /* as counted while it is read */
    /* Whether the factors `experiment` and `recording` were added by ckx, and are not the user's.
     */
    bool by_entry, by_recording;
} Table;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

const char *table_intern(Table *table, const char *text);
/* Takes the header. */
Recording *table_add_recording(Table *table, const char *experiment, cJSON *header);
/* `description` has name, factors and choices; the whole of it is kept as the details. */
TableVariant *table_add_variant(Table *table, const Recording *recording, const cJSON *description);
/* Returns the row's index. */
guint variant_add_row(TableVariant *variant, Row row);
GArray *variant_add_series(TableVariant *variant, const char *metric, guint row);
/* The unit that a run or a file stated for a metric; "" for a bare number. */
void variant_note_unit(TableVariant *variant, const char *metric, const char *unit);
/* The details' `output` is the digest that all runs have had so far, or else OUTPUT_VARIES. */
void variant_note_output(TableVariant *variant, const char *digest);
#define OUTPUT_VARIES "varies"
#define OUTPUT_NONE "none"
#define OUTPUT_IN_PART "~" /* before the digest of an output less its own figures */
/* Drops each row whose flag is false. */
void variant_keep_rows(TableVariant *variant, const bool *kept);

/* How the figures that are analysed come from those that were read. */
typedef enum { READ_AS_IS, READ_AT_END, READ_PER_STEP, READ_CLOCK } MetricReading;

/* Sets a metric's column aside, and returns an empty one of the same length in its place. */
GArray *variant_derive(TableVariant *variant, const char *metric, MetricReading reading);
MetricReading variant_reading(const TableVariant *variant, const char *metric);
const char *reading_name(MetricReading reading);
/* The column as it was read, or NULL if there is none. */
const GArray *variant_logged(const TableVariant *variant, const char *metric);

size_t variant_gaps(const TableVariant *variant);
bool table_count_gaps(Table *table, size_t more, GError **err);
/* After variants were pooled. */
bool table_check_gaps(Table *table, GError **err);

/* "epoch", if the rows are the steps of a log; else NULL. */
static inline const char *variant_step_name(const TableVariant *variant)
{
    return json_text(variant->details, "step_name");
}

/* The rounds of imported or pooled rows are mere numbers, and make no pairs. */
static inline bool variant_has_rounds(const TableVariant *variant)
{
    return !recording_is_imported(variant->recording) && !json_yes(variant->details, "pooled");
}

static inline TableVariant *table_variant(const Table *table, guint index)
{
    return table->variants->pdata[index];
}

static inline Row *variant_row(const TableVariant *variant, guint index)
{
    return &g_array_index(variant->rows, Row, index);
}

/* Whether a row may enter a mean. */
static inline bool row_counts(const Row *row)
{
    return row->status == ROW_OK && !row->warmup;
}

/* The names of all factors, and of all metrics, in order of first appearance. */
cJSON *table_factors(const Table *table);
GPtrArray *table_metrics(const Table *table);
size_t table_rows(const Table *table);
/* Numbers by value and before all text, and text so that v9 comes before v10. */
int level_compare(const char *a, const char *b);
