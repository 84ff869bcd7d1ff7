/* ckx's side of observing one job: see docs/explanation/observing.md. Linux only. */
#pragma once

#include "base/accesses.h"
#include "observe/start.h"

typedef struct Observer Observer;

/*
 * A timed job is observed only as far as that does not slow it. NULL if this machine does not allow
 * it at all, and `accesses` then says so.
 */
Observer *observer_new(Accesses *accesses, bool timed);
void observer_free(Observer *observer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observer, observer_free)

/* The changed start lasts as long as the observer. Its path must be absolute. */
void observer_begin(Observer *observer, Start *start, const char *dir);
/* Fills in the accesses. True if being observed may have changed what the job did. */
bool observer_end(Observer *observer);
