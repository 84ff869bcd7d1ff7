/* Named columns of numbers, in order of first appearance. A missing value is NaN. */
#pragma once

#include <math.h>

#include "base/fields.h"

typedef struct {
    GPtrArray *names;
    /* Private. */
    GArray **values;
    GHashTable *index; /* name -> its place + 1; NULL while there are few */
    size_t gaps;       /* the cells that were filled in only to reach a later row */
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

/* Takes the values, in place of any of that name. */
void columns_add(Columns *columns, const char *name, GArray *values);
/* False if the name is taken. */
bool columns_rename(Columns *columns, guint place, const char *name);
/* Drops each row whose flag is false. */
void columns_keep_rows(Columns *columns, const bool *kept);

Columns columns_new(void);
void columns_clear(Columns *columns);
