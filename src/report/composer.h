/*
 * What the sections share while they turn findings into a document. All text from these functions
 * lasts as long as the document.
 */
#pragma once

#include "analysis/findings/findings.h"
#include "report/document.h"
#include "report/labels.h"

#define NO_LIMIT G_MAXINT
#define MOST_TABLE_ROWS 500 /* in a report */

/* How much is said. */
typedef struct {
    bool full; /* a report, with charts; it needs the findings' evidence, and none of the below */
    int width; /* of the terminal */
    bool all;  /* every metric and variant, and texts in full */
    int top;   /* list only this many variants; 0 leaves it to their number */

    const Labels *labels; /* of a report; may be NULL */
} Detail;

typedef struct {
    Document *document;
    const Findings *findings;
    Detail detail;
    const char *metric;       /* the first of those compared */
    const GPtrArray *factors; /* the names of those by which variants are shown */

    GPtrArray *variants; /* all of them, in the order to list them */
    GPtrArray *listed;   /* those that get a row */
    bool best_first;
    GHashTable *rows; /* the name of a listed variant -> its row, from 1 */

    /* For names.c. */
    GHashTable *short_levels, *short_factors;
    GPtrArray *long_levels;
    GHashTable *prefixes; /* factor -> how many bytes all its levels begin with, plus 1 */

    /* Only in a full report. */
    GHashTable *by_name; /* name -> variant */
    GPtrArray *groups;   /* of GPtrArray: the variants to draw, by the other factors' levels */
    const char *lead;    /* the factor that varies within a group; NULL if they are not grouped */
    GPtrArray *colours;  /* the lead's levels, by colour; NULL if there are too many */
    GPtrArray *said;     /* the caveats that have been given, so that each is given once */
} Composer;

Composer composer_new(const Findings *findings, Detail detail);
void composer_clear(Composer *c);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Composer, composer_clear)

#define words(c, ...) document_format((c)->document, __VA_ARGS__)
#define keep(c, text) document_take((c)->document, text)

/* Printable, and unless all is asked for, cut to this many characters with an ellipsis. */
const char *clip_to(Composer *c, const char *text, long most);
/* To about two lines. */
const char *clip(Composer *c, const char *text);
/* A name from the data, such as a metric's. A report repeats names often, so it cuts long ones. */
const char *name_of(Composer *c, const char *text);
/* "a, b and c" */
const char *join_words(Composer *c, const GPtrArray *texts, const char *separator,
                       const char *last_separator);
/* Adds a copy of the text to the list, unless it is NULL or there already. */
void gather(Composer *c, GPtrArray *texts, const char *text);
const char *quantity_of(Composer *c, double value, const char *unit);

/* A heading may end in a colon, which only a terminal keeps. */
Block *add_text(Composer *c, BlockKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
void add_gap(Composer *c);
/* A heading in a report, and a gap in a terminal. */
void add_topic(Composer *c, const char *heading);
void end_fold(Composer *c);
void set_indent(Block *block, int indent, int hang);
/* In a terminal it is full at so many rows, unless all is asked for. */
TextTable *add_table(Composer *c, guint most_rows);
void add_quantity(Composer *c, TextTable *table, double value, const char *unit);

/* How many of a list to show: in a terminal so many, unless all is asked for. */
guint most_shown(const Composer *c, guint in_terminal, guint in_report);
/* Says so if fewer are shown than there are. */
void note_left_out(Composer *c, guint shown, guint total);

/* The variant's row from 1, or 0 if it has none. */
guint row_of(const Composer *c, const char *variant);
/* Only in a full report. */
const VariantSummary *variant_called(const Composer *c, const char *name);
int variant_colour(const Composer *c, const VariantSummary *variant);
/* "" if the variant has none. */
const char *level_of(const VariantSummary *variant, const char *factor);
/* Whether more of the metric means slower. */
bool is_time(const Composer *c, const char *metric);
/* What the program says that the metric is, if all variants that say anything agree; or NULL. */
const char *metric_meaning(Composer *c, const char *metric);
bool is_imported(const Composer *c);
