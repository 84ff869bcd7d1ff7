/* The opening: the finding in a sentence, and what must be known to trust it. */
#pragma once

#include "report/page/draft.h"

/* The sections. */
void add_finding(Draft *draft);
/* "B is faster than A with C=1: it takes..." */
const char *comparison_sentence(Draft *draft, const cJSON *comparison);
