/* Observing each variant's first run, and what follows from it for the run and the record. */
#pragma once

#include "plan/schedule.h"
#include "record/journal.h"
#include "run/session.h"

typedef struct Observing Observing;

/* `experiment` is NULL if nothing is stored, or the bundle is not this ckx's to add to. */
Observing *observing_new(Session *session, const JournalTarget *target, const Entry *experiment);
void observing_free(Observing *observing);

/* Fails if the files that the runs so far have read are no longer the same. */
bool observing_check_resume(Observing *observing, GError **err);
/* Sets the workload's `observed`. */
void observing_before(Observing *observing, guint variant, Round round);
/* Before the run is journalled. *refusal is set if the variants cannot be measured as planned. */
bool observing_after(Observing *observing, Run *run, char **refusal, GError **err);
/* After the last run: why the runs were not all of the same code, or NULL. */
char *observing_refusal(const Observing *observing);
