/* benchmark, and the saved plans that it shares with run. */
#pragma once

#include "cli/planning.h"

/* For both run and benchmark, whose operand may be an experiment. */
bool names_experiment(const Invocation *call);
bool run_saved_plan(Invocation *call, GError **err);
