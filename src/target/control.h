/* Looking in on an experiment's work, and ending it. */
#pragma once

#include "store/entry.h"

/*
 * {experiment, state, parts: [{recording, target, node, state, runs, reason}]}. A state is
 * finished, running, waiting or stopped; the whole is running while any part runs or waits.
 */
cJSON *oversee_status(Entry *experiment, GError **err);
/* Ends its Slurm tasks, and keeps the runs that they made. */
bool oversee_cancel(Entry *experiment, int *count, GError **err);
/* Fails if another ckx is bringing runs home to the entry's present folder. */
bool oversee_check_undriven(const Entry *experiment, GError **err);
/* Fails if an entry that is about to be removed still has work out. */
bool oversee_check_idle(Entry *experiment, GError **err);
