/* Metrics step by step: the lists that runs gave, or a log's rows along its column of epochs. */
#pragma once

#include "analysis/findings/variants.h"

/* Sets `series`, and for a log `steps` too. */
void add_series(VariantSummary *summary, const TableVariant *variant);
