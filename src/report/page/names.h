/* Variants and levels by names that are short, and still tell them apart. */
#pragma once

#include "report/page/draft.h"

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
/* A column, and a variant's cell, for each naming factor. */
void add_name_columns(Draft *draft, Sheet *sheet);
void add_name_cells(Draft *draft, Sheet *sheet, const cJSON *variant);
