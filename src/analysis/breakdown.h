/* Where the time goes: by layer or part, and by what a probe saw. */
#pragma once

#include "analysis/findings/findings.h"

/* For findings that have their headline and their featured variants. */
void add_breakdowns(Findings *findings);
