/* Whether waiting, or work in the kernel, accounts for a difference of wall time. */
#pragma once

#include "analysis/shared_rounds.h"

/* NULL if neither is shown to. */
TimeCause *find_cause(const SharedRounds *rounds, double confidence);
/* Whether either variant keeps more than one CPU busy. */
bool runs_in_parallel(const SharedRounds *rounds);
