/* The variants that no other beats on both of two metrics. */
#pragma once

#include "analysis/candidates.h"
#include "analysis/findings/findings.h"

/* The second metric is as asked, or else a size if flags were searched. NULL if there is none. */
Pareto *pareto_front(const GPtrArray *candidates, const Question *question, bool searched);
