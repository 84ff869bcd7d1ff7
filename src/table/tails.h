/* METRIC:p99 and METRIC:max, which are that statistic of each run's series. */
#pragma once

#include "table/table.h"

/* What stands before the colon, or NULL if the name is no tail. */
char *tail_base(const char *name);
/* How many values a series needs, so that one lies beyond the quantile. */
double tail_values_needed(double quantile);
/* Any other has no tails. */
bool series_is_finite(const GArray *values);

/* The texts of a plan or of options that may name a tail; NULL if there are none. */
GPtrArray *tails_wanted(const cJSON *document);
/* These add the wanted tails that are not there yet, where the series is long enough. */
void tails_add_to_run(const GPtrArray *wanted, const cJSON *extractors, Run *run);
/* Those of its own plans too, which not all of its recordings need share. */
void tails_add_to_table(Table *table, const cJSON *options);

/* Why some run of the variant has no value of this tail, if its series is the cause; else NULL. */
char *tail_shortfall(const TableVariant *variant, const char *name);
/* For a metric that no run has: fails with that reason, if there is one. */
bool tails_check(const Table *table, const char *name, GError **err);
