/* The percentiles of a variant's series, for a report to draw. */
#pragma once

#include "analysis/findings/variants.h"
#include "analysis/question.h"

/* Of each series whose tail is a metric, and of each long series of times, up to `most`. */
void add_distributions(VariantSummary *summary, const TableVariant *variant,
                       const Question *question, int most);
