/* Runs shuffled rounds until the plan's rule is met, journalling each run as it ends. */
#pragma once

#include "analysis/question.h"
#include "record/journal.h"
#include "run/session.h"

typedef struct {
    Session *session;
    JournalTarget *target; /* may already hold runs, which are not repeated */
    const Question *question;
    Journal *journal;        /* NULL if nothing is stored */
    const char *entry_dir;   /* likewise */
    const Entry *experiment; /* that may take more files; NULL on a target too */
    RunVisitor *on_run;      /* hears of each run once it is journalled, and shows the progress */
    void *listener;
    bool may_be_cancelled; /* by a scheduler, which signals the run as well as ckx */
} RoundsRequest;

/* The outcome: why it stopped, how long it took, and what else the machine did meanwhile. */
RecordingOutcome *rounds_run(const RoundsRequest *request, GError **err);
