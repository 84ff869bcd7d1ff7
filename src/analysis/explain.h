/* Why one variant takes longer than another: see docs/reference/profiles.md. */
#pragma once

#include "analysis/findings/findings.h"
#include "table/table.h"

/*
 * Gives comparisons of time their `cause`, `functions` and `profile`, a tripped gate its `command`,
 * and a lone variant that was sampled its functions as `parts`.
 */
void add_explanations(Findings *findings, const Table *table);
/* Whether more rounds of samples may yet show where most of a difference is. */
bool awaits_explanation(const Comparison *comparison);
