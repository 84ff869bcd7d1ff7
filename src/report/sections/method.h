/* What layouts and duets add to a group of verdicts. */
#pragma once

#include "report/composer.h"

/* With `in_sentence`, the one verdict has said how many layouts it covers. */
void add_layouts(Composer *c, const GPtrArray *comparisons, bool in_sentence);
void add_duets(Composer *c, const GPtrArray *comparisons);
