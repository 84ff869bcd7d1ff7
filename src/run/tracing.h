/* Getting the OpenCL tracer into a run. */
#pragma once

#include "run/session.h"

/* Fails if this ckx was built without the tracer. */
bool tracing_check(GError **err);
/* Where the workload's latest run left its trace. */
char *tracing_dir(const Workload *workload);
/* Empties that folder, and returns the run's environment with the tracer switched on. */
GStrv tracing_begin(const Workload *workload, GError **err);
