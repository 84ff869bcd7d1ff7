/* What a tree of processes does while it runs, as sampled from /proc. Linux only. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* A thread that waits for a CPU counts as running, so a busy machine changes none of this. */
typedef struct {
    double seen;         /* seconds for which it was there */
    double waiting;      /* of those, with no thread running */
    double parallel;     /* and with several */
    GHashTable *written; /* if set, it gains the files that were open for writing, logs apart */
    gint64 last_look;
} Activity;

#define ACTIVITY_PERIOD_MS 2

/* Looks at the descendants of this process. */
void activity_look(Activity *activity, pid_t ancestor);
