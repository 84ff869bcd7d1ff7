/* Getting a probe into a run. */
#pragma once

#include "plan/probe.h"
#include "run/session.h"

/* Where the workload's latest run left its trace. */
char *tracing_dir(const Workload *workload);
/* To be removed: use probe_check_machine. */
bool tracing_check(GError **err);
