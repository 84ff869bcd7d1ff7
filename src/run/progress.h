/* The line that says which run is under way, and how long the rest will take. */
#pragma once

#include "plan/plan.h"
#include "plan/schedule.h"

typedef struct {
    double started, last_shown; /* monotonic seconds */
    double period;              /* between two showings */
    double budget;              /* 0 for a fixed count */
    long runs_done, runs_left;  /* since ckx started; at most, if adaptive */
    int rounds, warmups;
} Progress;

double monotonic_seconds(void);
Progress progress_begin(const Plan *plan, guint variants);
/* Call between runs only: drawing must never overlap a measurement. */
void progress_show(Progress *progress, Round round, const char *variant);
/* Says how long the rounds that a suite is sure to get will take. Some run must have been made. */
void progress_stretch(Progress *progress, guint cases, int rounds, long runs_left);
