/* Variants from different recordings may differ in more than their names say. */
#pragma once

#include "analysis/analysis.h"

/* {key: value} of the machine, the software and the settings that a variant ran with. */
cJSON *variant_context(const TableVariant *variant);
/* What else differed between two variants: [{key, baseline, candidate}]. */
cJSON *find_differences(const TableVariant *baseline, const TableVariant *candidate);
