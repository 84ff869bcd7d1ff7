/* One run of one variant, from a clean slate to its Run. */
#pragma once

#include "run/session.h"

typedef struct Meter Meter;

/* An interactive run keeps ckx's standard input, output and error. */
Meter *meter_new(const Session *session, bool interactive, GError **err);
void meter_free(Meter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meter, meter_free)

/* Sets the run's status, reason, metrics and the rest. A run that fails is not an error. */
bool meter_measure(Meter *meter, Workload *workload, int seed, Run *run, GError **err);
void run_set_status(Run *run, RowStatus status, const char *reason);
/* Where the probe left the files of the workload's latest run. */
char *trace_dir_of(const Workload *workload);
