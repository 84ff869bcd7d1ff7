/* The ratio of runs that were made in shared rounds, which may have had layouts or been duets. */
#pragma once

#include "analysis/findings/comparisons.h"
#include "analysis/question.h"
#include "analysis/values.h"

/* `duet`, if given, is set for a recording of duets. */
Interval paired_ratio(const TableVariant *a, const TableVariant *b, const Samples *samples,
                      const char *metric, const Question *question, double confidence,
                      DuetResult **duet);
/* The command that runs the variant's plan again in duets, if all of the table would suit them;
 * else NULL. */
char *duet_command(const Table *table, const TableVariant *variant, const Comparison *comparison);
