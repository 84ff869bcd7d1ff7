/* What a tree of processes does while it runs, as sampled from /proc. Linux only. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* A thread that waits for a CPU counts as running, so a busy machine changes none of this. */
typedef struct Activity {
    double waiting;      /* seconds with no thread running */
    double parallel;     /* and with several */
    GHashTable *written; /* if set, it gains the files that were open for writing, logs apart */
    pid_t ancestor;      /* of the tree, and no part of it */
    gint64 last_look;
    struct Activity *next; /* another tree that runs at the same time; or NULL */
} Activity;

#define ACTIVITY_PERIOD_MS 2

/* Uneven, or a short wait at the same point of each run could be missed every time. */
long activity_pause_ns(void);
/* At this tree, and the next ones. */
void activity_look(Activity *activity);
