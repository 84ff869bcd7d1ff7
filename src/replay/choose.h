/* Which of an entry's runs a replay repeats. */
#pragma once

#include "store/entry.h"
#include "table/restoration.h"
#include "table/table.h"

typedef struct {
    const char *recording;     /* as for experiment_read; NULL if there is no doubt */
    const char *const *points; /* none: all of the recording's */
    const cJSON *flags;        /* in a plan's terms: env and deps, and keys such as repetitions */
    const char *from;          /* the target whose runs to take, if there were several */
    RestoreMode restore;
} ReplayChoice;

/* The runs that the choice stands for: those of one plan, on one target. */
Table *replay_choose(Entry *experiment, const ReplayChoice *choice, GError **err);
