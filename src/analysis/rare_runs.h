/* To show that nothing has changed, the runs must be enough to have met an occasional slow one. */
#pragma once

#include "analysis/findings/findings.h"
#include "table/table.h"

/* Sets `could_miss_one_in`, if the judged comparison is equivalent or has passed its gate. */
void note_rare_runs(Comparison *comparison, const TableVariant *a, const TableVariant *b);

/* Whether a finding that would end the rounds has had too few of them for that. */
bool awaits_rare_runs(const Findings *findings, bool gated, int rounds);
