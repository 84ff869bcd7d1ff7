/* The stacks of each variant, as the mean of its runs, for `ckx trace`. */
#pragma once

#include "base/fields.h"
#include "record/traced_runs.h"

typedef struct {
    const char *variant;
    int runs;
    GTree *stacks; /* text -> seconds; the frames have no marks */
} MeanProfile;

/* A list of MeanProfile, which borrows from `found`. */
GPtrArray *mean_profiles(const TracedRuns *found, GError **err);
