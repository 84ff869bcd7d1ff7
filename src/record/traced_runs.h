/* Finds the traces of an experiment, a CK point or a file, for `ckx trace`. */
#pragma once

#include "base/fs_draft.h"
#include "plan/probe.h"
#include "store/entry.h"

typedef struct {
    char *variant, *point; /* point is NULL for a bare trace */
    int repetition;
    char *path; /* NULL if the run left no file */
} TracedRun;

struct TracedRuns {
    const char *point;  /* NULL: all */
    int repetition;     /* as `ckx export` numbers them; -1: all that count */
    const Probe *probe; /* that of the first run found; runs with another are left out */
    GArray *runs;       /* a variant's runs are adjacent */
    Scratch *extracts;  /* holds the traces that were inside point files */
};

void traced_runs_clear(TracedRuns *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TracedRuns, traced_runs_clear)

/* Where the runs end that are of the same variant as the one at `first`. */
guint traced_runs_end_of_variant(const TracedRuns *found, guint first);

/* Set `point` and `repetition` first. Both fail if they find nothing. */
bool traced_runs_of_entry(TracedRuns *found, Entry *experiment, GError **err);
bool traced_runs_of_file(TracedRuns *found, const char *path, GError **err);
