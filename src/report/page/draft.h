/* What the sections of a report share. Text from these functions lasts as long as the document. */
#pragma once

#include "analysis/evidence.h"
#include "report/page/document.h"

typedef struct {
    Document *document;
    const cJSON *findings, *headline;
    const char *metric;    /* the first of those compared */
    const cJSON *naming;   /* the factors that tell variants apart */
    GHashTable *by_name;   /* name -> variant */
    GPtrArray *variants;   /* in the order to list them */
    GPtrArray *groups;     /* of GPtrArray: the variants to draw, by the other factors' levels */
    const char *lead;      /* the factor that varies within a group; NULL if they are not grouped */
    cJSON *colours;        /* the lead's levels, by colour; NULL if there are too many */
    GHashTable *shortened; /* a long level -> its short name */
    GPtrArray *long_levels;
    GHashTable *prefixes; /* factor -> how many bytes all its levels begin with, plus 1 */
} Draft;

#define words(draft, ...) document_format((draft)->document, __VA_ARGS__)
#define keep(draft, text) document_take((draft)->document, text)

const cJSON *variant_called(const Draft *draft, const char *name);
const cJSON *variant_metric(const cJSON *variant, const char *metric);
int variant_colour(const Draft *draft, const cJSON *variant);
/* Whether any variant to draw has a series. */
bool has_curves(const Draft *draft);

const char *quantity_of(Draft *draft, double value, const char *metric);
/* The `low` and `high` of a summary; `figures` counts those of the interval's width. */
const char *interval_of(Draft *draft, const cJSON *summary, const char *metric, int figures);
/* The variant's label, mean, runs and interval, on up to three lines. */
const char *mean_tip(Draft *draft, const cJSON *variant, const char *metric);
/* "5 runs, 1 failed", or "20 epochs" */
const char *runs_of(Draft *draft, const cJSON *variant);

void add_quantity_cell(Draft *draft, Sheet *sheet, double value, const char *unit);
/* Says so if the table has fewer rows than there are. */
void note_rows_left_out(Draft *draft, const Sheet *sheet, guint total);
