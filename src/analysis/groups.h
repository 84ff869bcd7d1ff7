/* Which variants are set against each other along a factor. */
#pragma once

#include "table/table.h"

/* The variants that share every level but that of one factor, baseline first if it is there. */
typedef struct {
    cJSON *within;
    GPtrArray *members; /* indices into the table's variants */
    bool has_baseline;
} Group;

/* The baseline may be given as LEVEL or as FACTOR=LEVEL. NULL if it is not one of this factor's. */
const char *baseline_level(const Table *table, const char *factor, const char *baseline);
/* If `baseline` is not a level of this factor, the level of the first variant with the metric is.
 */
GPtrArray *table_groups(const Table *table, const char *factor, const char *baseline,
                        const char *metric);
/* Imported results come with no plan. One of `factors`, or NULL if none gives a comparison. */
const char *default_factor(const Table *table, const char *metric, const GPtrArray *factors);

static inline const TableVariant *group_variant(const Table *table, const Group *group, guint index)
{
    return table_variant(table, GPOINTER_TO_UINT(group->members->pdata[index]));
}
