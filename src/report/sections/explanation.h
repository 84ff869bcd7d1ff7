/* Sentences on where a difference of time lies. */
#pragma once

#include "report/composer.h"

/* One or two sentences; NULL if there is nothing to say. */
const char *explanation_of(Composer *c, const Comparison *comparison);
