/* How far a comparison of builds reaches beyond the two binaries that were linked. */
#pragma once

#include "analysis/findings/comparisons.h"
#include "analysis/values.h"

/* Sets `layouts`, `layout_effect` and `only_these_binaries`, and takes back a hopeless
 * `more_rounds`. */
void note_layouts(Comparison *comparison, const TableVariant *a, const TableVariant *b,
                  const Samples *samples);
