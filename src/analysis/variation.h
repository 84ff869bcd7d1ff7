/* What values vary by besides the noise between neighbours: a run's level, or the machine's. */
#pragma once

#include "analysis/question.h"
#include "stats/interval.h"

/* With more of them taken by other work, a machine counts as loaded. */
#define BUSY_FRACTION_OF_CPUS 0.25

/* A size, a loss or an accuracy is the same on a slow day. What is not known may be a speed. */
bool follows_machine(const char *metric, const char *unit);
/* Whether more rows of the same runs or recordings would narrow their unpaired ratio as usual. */
bool rows_are_independent(const TableVariant *a, const TableVariant *b, const char *metric,
                          const Question *question);

/* Each takes the interval that holds for independent rows, and widens it where they are not. */
Interval allow_for_steps(Interval mean, const TableVariant *variant, const char *metric,
                         double confidence);
Interval allow_for_being_apart(Interval unpaired_ratio, const TableVariant *a,
                               const TableVariant *b, const char *metric, const Question *question,
                               double confidence);
