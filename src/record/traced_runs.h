/* Finds the traces of an experiment, a CK point or a file, as paths that trace_read takes. */
#pragma once

#include "base/fs.h"
#include "store/entry.h"

typedef struct {
    char *variant, *point; /* point is NULL for a bare trace */
    int repetition;
    char *path; /* NULL if the run made no OpenCL call */
} TracedRun;

typedef struct {
    const char *point; /* NULL: all */
    int repetition;    /* as `ckx export` numbers them; -1: all that count */
    GArray *runs;      /* a variant's runs are adjacent */
    Scratch *extracts; /* holds the traces that were inside point files */
} TracedRuns;

void traced_runs_clear(TracedRuns *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TracedRuns, traced_runs_clear)

/* Set `point` and `repetition` first. Both fail if they find nothing. */
bool traced_runs_of_entry(TracedRuns *found, Entry *experiment, GError **err);
bool traced_runs_of_file(TracedRuns *found, const char *path, GError **err);
