/* The metrics that ckx or CK measures, as one table in metrics.c. */
#pragma once

#include "table/metric_names.h"

/* What the table says, or else the name. A plan or a run's output may overrule either. */
const char *unit_of_metric(const char *metric);
Direction direction_of_metric(const char *metric);
/* What it measures, in a few words; NULL for a metric of the user's. */
const char *label_of_metric(const char *metric);
