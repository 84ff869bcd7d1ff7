/* Looking in on an experiment's work, and ending it. */
#pragma once

#include "base/fields.h"
#include "store/entry.h"

typedef enum { WORK_FINISHED, WORK_RUNNING, WORK_WAITING, WORK_STOPPED, WORK_STATES } WorkState;
extern const char *const work_state_names[];

/* A recording, or a shard that has yet to become one. */
typedef struct {
    char *recording, *target, *node;
    WorkState state;
    int runs;
    int task; /* -1 unless it goes through a queue */
    char *reason;
} PartStatus;

typedef struct {
    char *experiment;
    GPtrArray *parts;
    WorkState state; /* running while any part runs or waits */
} WorkStatus;
DECLARE_STRUCT(WorkStatus, work_status)

WorkStatus *control_status(Entry *experiment, GError **err);
/* Ends its queued tasks, and keeps the runs that they made. */
bool control_cancel(Entry *experiment, int *count, GError **err);
/* Fails if another ckx is bringing runs home to the entry's present folder. */
bool control_check_undriven(const Entry *experiment, GError **err);
/* Fails if an entry that is about to be removed still has work out. */
bool control_check_idle(Entry *experiment, GError **err);
