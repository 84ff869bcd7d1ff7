/* Variants from different recordings may differ in more than their names say. */
#pragma once

#include "analysis/findings/comparisons.h"
#include "table/table.h"

/* A key of the context that older records lack, so that its absence is no difference. */
#define ALLOWED_CPUS "allowed cpus"

/* {key: value} of the machine, the software and the settings that a variant ran with. */
cJSON *variant_context(const TableVariant *variant);
/* What else differed between two variants, as a list of FactDifference. */
GPtrArray *find_differences(const TableVariant *baseline, const TableVariant *candidate);
