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

/* A name from the data, such as a metric's, of a length that fits in a sentence. */
const char *name_of(Draft *draft, const char *text);
/* findings_shared_prefix, worked out once for each factor. */
size_t shared_prefix(Draft *draft, const char *factor);
/* A level, for places that name its factor already: a word is bare, a number is FACTOR=LEVEL. */
const char *bare_name(Draft *draft, const char *factor, const char *level);
/* The settings of the naming factors among `factors`, but for one. */
const char *settings_name(Draft *draft, const cJSON *factors, const char *except);
const char *variant_label(Draft *draft, const cJSON *variant);
/* The variant's label within its group. */
const char *member_label(Draft *draft, const cJSON *variant);
/* NULL if the variants are not grouped. */
const char *group_label(Draft *draft, const GPtrArray *group);
/* In the order of the variants, so that the numbers do not depend on what is said first. */
void number_long_names(Draft *draft);
void add_long_names(Draft *draft);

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

/* A column, and a variant's cell, for each naming factor. */
void add_name_columns(Draft *draft, Sheet *sheet);
void add_name_cells(Draft *draft, Sheet *sheet, const cJSON *variant);
void add_quantity_cell(Draft *draft, Sheet *sheet, double value, const char *unit);
/* Says so if the table has fewer rows than there are. */
void note_rows_left_out(Draft *draft, const Sheet *sheet, guint total);

/* The sections. */
void add_finding(Draft *draft);
void add_ratios(Draft *draft, const char *metric);
void add_means(Draft *draft, const char *metric);
Chart *add_means_chart(Draft *draft, const char *metric, const GPtrArray *only_group);
const char *means_caption(Draft *draft, ChartKind kind);
void add_other_metrics(Draft *draft);
void add_curve_panels(Draft *draft);
void add_scaling_chart(Draft *draft);
void add_trend_tables(Draft *draft);
void add_side_by_side(Draft *draft);
void add_breakdown_charts(Draft *draft);
void add_timeline_charts(Draft *draft);
/* For a search, this replaces the headline. */
void add_search_finding(Draft *draft);
void add_search_sections(Draft *draft);
void add_troubles(Draft *draft);
void add_context(Draft *draft);
void add_replay_outcomes(Draft *draft);
void add_replay_commands(Draft *draft);

/* "B is faster than A with C=1: it takes..." */
const char *comparison_sentence(Draft *draft, const cJSON *comparison);
