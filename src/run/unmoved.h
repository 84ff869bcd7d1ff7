/* Built code that a run turns out to load, though nothing named it, and so nothing relinked it. */
#pragma once

#include "base/watch.h"
#include "run/session.h"
#include "table/run.h"

/* Watches each workload's `unnamed_code`. */
Watch *unmoved_watch(const Session *session);

/* Before a run: what ckx itself has opened does not count. */
void unmoved_forget(Watch *watch);
/* After one that had the machine to itself. Sets its `unmoved`, to the files not yet told of. */
void unmoved_note(Watch *watch, Workload *workload, Run *run);
