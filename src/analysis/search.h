/* What the stages of a search came to: see docs/reference/search.md. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* Sets `search` and `pareto`, where they apply, in findings that are otherwise whole. */
void add_search(Findings *findings, const Table *table, const Question *question);
