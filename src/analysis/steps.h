/* A log's rows as series along its column of epochs or steps. */
#pragma once

#include "analysis/findings/variants.h"

/* `steps`, and `series` along them, for a variant with a step name. */
void add_steps(VariantSummary *summary, const TableVariant *variant);
