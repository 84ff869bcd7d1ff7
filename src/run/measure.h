/* One run of one variant, from a clean slate to its Run. */
#pragma once

#include "base/activity.h"
#include "run/session.h"

typedef struct Meter Meter;

/* An interactive run keeps ckx's standard input, output and error. */
Meter *meter_new(const Session *session, bool interactive, GError **err);
void meter_free(Meter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meter, meter_free)

/* Sets the run's status, reason, metrics and the rest. A run that fails is not an error. With an
 * activity, the run is watched. */
bool meter_measure(Meter *meter, Workload *workload, int seed, Activity *activity, Run *run,
                   GError **err);

/* How a run of a plan with duets differs from an ordinary one. */
typedef struct {
    const guint8 *cpus; /* as in LaunchRequest; NULL for the plan's */
    int runs;           /* that share them, and so make each other slower */
    Activity *activity;
} Sharing;

/* The same in steps, so that several meters can work at once. A run with a reason goes no further.
 */
bool meter_prepare(Meter *meter, Workload *workload, int seed, Run *run, GError **err);
bool meter_start(Meter *meter, const Workload *workload, const Sharing *sharing, GError **err);
bool meter_wait(Meter *meter, GError **err);
bool meter_conclude(Meter *meter, const Workload *workload, Run *run, GError **err);

void run_set_status(Run *run, RowStatus status, const char *reason);
/* Where the probe left the files of the workload's latest run. */
char *trace_dir_of(const Workload *workload);
