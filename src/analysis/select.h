/* Looking at part of a table, or at all of it in another order: --where, --group and --sort. */
#pragma once

#include "table/table.h"

/* Those options, each of which is NULL if it is not given. */
typedef struct {
    GStrv where, group;
    cJSON *sort; /* as given, since the findings repeat it */
} Selection;
DECLARE_STRUCT(Selection, selection)

typedef enum { KEY_LEVEL, KEY_METRIC, KEY_STEP, KEY_REPETITION, KEY_STATUS, KEY_POINT } KeyKind;

/* Something that a variant or a row has a value of. */
typedef struct {
    KeyKind kind;
    char *name;
    bool descending;
} Key;

/* The name under which the table knows a metric, or NULL. */
char *table_metric_named(const Table *table, const char *name);
/* "a, b, c", for a message. */
char *list_names(const GPtrArray *names);
/* The factor that a name stands for, with or without env. or deps. before it; or NULL. */
const char *factor_named(const GPtrArray *factors, const char *name);

/*
 * Applies the options `where` and `group`. Unless `each_row` is set, a log's columns are made ready
 * for analysis, and a condition on a metric tests a variant's mean, since dropping its slow runs
 * would flatter it.
 */
bool table_select(Table *table, const cJSON *options, bool each_row, GError **err);

/* Fails if a condition of `where` could not be applied to this table. */
bool table_check_conditions(const Table *table, const cJSON *options, GError **err);
/* Whether `where` has status=ok. */
bool selects_survivors(const Selection *selection);

/* The keys of the option `sort`, each of which may start with a minus. */
GArray *sort_keys_new(const Table *table, const cJSON *options, GError **err);

typedef struct {
    guint variant, row;
} RowPlace;

/* The places of all rows, or else of the variants, in that order. What has no value is last. */
GArray *sorted_places(const Table *table, const GArray *keys, bool rows);
