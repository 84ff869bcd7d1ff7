/*
 * Variants, factors and levels by names that are short and still tell them apart. A terminal
 * shortens them until its rows fit, and prints a legend first. A report shortens the very long
 * ones, and lists them at its end.
 */
#pragma once

#include "report/composer.h"

/* A level that shows even when empty. */
const char *level_label(const char *level);
/* How many bytes of whole words all the factor's levels begin with; 0 if too few to drop. */
size_t shared_prefix(Composer *c, const char *factor);

/* These two go in tables. */
const char *factor_name(Composer *c, const char *factor);
const char *level_name(Composer *c, const char *factor, const char *level);
/* A level in a sentence or on a chart. */
const char *level_phrase(Composer *c, const char *factor, const char *level);
/* "a=1, b=2", from {factor: level}, but for one factor. */
const char *settings_name(Composer *c, const cJSON *levels, const char *except);
const char *variant_label(Composer *c, const VariantSummary *variant);
/* The variant's label within its group. */
const char *member_label(Composer *c, const VariantSummary *variant);
/* NULL if the variants are not grouped. */
const char *group_label(Composer *c, const GPtrArray *group);

/* Why a variant's figures are not to be relied on, in a word or two; NULL if they are, or it has
 * none. */
const char *variant_mark(const VariantSummary *variant);
/* "label (invalid)", for such a variant. */
const char *marked(Composer *c, const char *label, const VariantSummary *variant);
/* Some variants: by the levels that they share if no others have those, else by name or number. */
const char *set_label(Composer *c, const GPtrArray *variants);

/* A column, and a row's cell, for each factor that `like` has, or for all if it is NULL. */
void add_level_columns(Composer *c, TextTable *table, const cJSON *like);
void add_level_cells(Composer *c, TextTable *table, const cJSON *like, const cJSON *levels);
/* The same for all factors, or the variant's name if there are none. */
void add_name_columns(Composer *c, TextTable *table);
void add_name_cells(Composer *c, TextTable *table, const VariantSummary *variant);

/* For a terminal. `figures_width` is what a row needs beside its levels. */
void add_legend(Composer *c, int figures_width);
/* For a report, before anything is said, so that the numbers follow the order of the variants. */
void number_long_names(Composer *c);
void compose_long_names(Composer *c);
