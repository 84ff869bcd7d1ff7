/* The one table that every analysis reads: a row for each repetition, grouped by variant. */
#pragma once

#include "table/columns.h"
#include "table/header.h"

/* One invocation on one machine. Only rows of the same recording and round are a pair. */
typedef struct {
    char *experiment;          /* a CID, or NULL if nothing was stored */
    char *entry_dir;           /* which holds its traces; or NULL */
    RecordingHeader *header;   /* never NULL */
    RecordingOutcome *outcome; /* NULL until it has run to its end */
    bool under_way;            /* this ckx is making its runs, and looks at them as it goes */
    int rounds;                /* that any of its runs reached, warm-ups apart */
    int index;
    int invocation; /* as index, but the shards of one plan have one */
} Recording;

/* The id of the whole, if the recording is a shard; else NULL. */
static inline const char *recording_shard_of(const Recording *recording)
{
    return recording->header->shard ? recording->header->shard->of : NULL;
}

static inline const Machine *recording_machine(const Recording *recording)
{
    return recording->header->machine ? recording->header->machine : &unknown_machine;
}

/* Results from elsewhere were not taken in shared rounds, so none of their rows are a pair. */
static inline bool recording_is_imported(const Recording *recording)
{
    return recording->header->imported != NULL;
}

/* Whether it took a number from the output without its unit. */
static inline bool recording_has_bare_numbers(const Recording *recording)
{
    return header_is_of_first_release(recording->header);
}

typedef struct {
    const Recording *recording;
    const char *point, *reason; /* from table_intern */
    int round;
    int position;         /* in its round; of a harness's imported values, their process, from 1 */
    RowStatus status : 8; /* bit-fields, since there may be millions of rows */
    bool warmup : 1, left_processes : 1;
    bool tree : 1; /* its peak_rss is that of several processes */
    bool duet : 1;
    unsigned layout : 12;
    unsigned memory_samples : 8; /* of that tree, counted up to 255 */
    int repetition;              /* within its point, warm-ups apart; variant_add_row counts it */
    double step;                 /* where the variant has a step name; NaN if the row has none */
} Row;

/* The values that one run gave for a metric, step by step. */
typedef struct {
    const char *metric; /* from table_intern */
    guint row;
    GArray *values;
} Series;

typedef struct {
    char *name;
    const Recording *recording;      /* the first that it appears in */
    cJSON *factors;                  /* {factor: level} */
    cJSON *choices;                  /* {flat key: text}: all that was set, varied or not */
    VariantDescription *description; /* never NULL; all but the three above */
    GArray *rows;
    Columns metrics, parts;
    Columns *logged; /* the metrics as they were read, where they have been replaced; or NULL */
    GArray *series;
    GPtrArray *cases;        /* row by row, or NULL: see table/cases.h */
    bool whole_run;          /* it stands beside the cases of a suite, and is none of them */
    guint failures_left_out; /* by --where */
    int counted[2];          /* the latest point's repetitions and warm-ups */
} TableVariant;

typedef struct Table {
    GPtrArray *recordings, *variants;
    GStringChunk *strings;
    struct Table *choosing;  /* the stages of a search before its confirmation, or NULL */
    GPtrArray *case_factors; /* NULL unless its runs were split into their cases */
    size_t gaps;             /* as counted while it is read */
    /* Whether ckx, and not the user, added the factors `experiment` and `recording`. */
    bool by_entry, by_recording;
} Table;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

const char *table_intern(Table *table, const char *text);
/* Takes the header, and adds its variants too. */
Recording *table_take_recording(Table *table, const char *experiment, RecordingHeader *header);
TableVariant *table_take_variant(Table *table, const Recording *recording,
                                 VariantDescription *description);
/* A copy of its description, with its name, factors and choices as they are now. */
VariantDescription *variant_describe(const TableVariant *variant);
/* Returns the row's index. */
guint variant_add_row(TableVariant *variant, Row row);
GArray *variant_add_series(TableVariant *variant, const char *metric, guint row);
/* The unit that a run or a file stated for a metric; "" for a bare number. */
void variant_note_unit(TableVariant *variant, const char *metric, const char *unit);
/* The description's `output` is the digest that all runs have had so far, or else OUTPUT_VARIES. */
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
/* The column as it was read, or NULL if there is none. */
const GArray *variant_logged(const TableVariant *variant, const char *metric);

size_t variant_gaps(const TableVariant *variant);
bool table_count_gaps(Table *table, size_t more, GError **err);
/* After variants were pooled. */
bool table_check_gaps(Table *table, GError **err);

/* "epoch", if the rows are the steps of a log; else NULL. */
static inline const char *variant_step_name(const TableVariant *variant)
{
    return variant->description->step_name;
}

static inline const char *variant_point(const TableVariant *variant)
{
    return variant->description->point ? variant->description->point : "";
}

/* Whether a printed unit changed the metric's figure. */
static inline bool variant_has_converted(const TableVariant *variant, const char *metric)
{
    return list_has_text(variant->description->converted, metric);
}

/* The rounds of imported or pooled rows are mere numbers, and make no pairs. */
static inline bool variant_has_rounds(const TableVariant *variant)
{
    return !recording_is_imported(variant->recording) && !variant->description->pooled;
}

static inline TableVariant *table_variant(const Table *table, guint index)
{
    return table->variants->pdata[index];
}

static inline Recording *table_recording(const Table *table, guint index)
{
    return table->recordings->pdata[index];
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
GPtrArray *table_factor_names(const Table *table);
GPtrArray *table_metrics(const Table *table);
size_t table_rows(const Table *table);
/* Numbers by value and before all text, and text so that v9 comes before v10. */
int level_compare(const char *a, const char *b);
