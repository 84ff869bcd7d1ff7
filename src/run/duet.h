/* Variants that run at once on one CPU, and the serial rounds that tell whether they may. */
#pragma once

#include "analysis/question.h"
#include "plan/schedule.h"
#include "run/measure.h"

typedef struct Duet Duet;

/* Fails if the plan compares nothing, or too many variants with each other. */
bool duet_check(const Table *table, const Question *question, GError **err);
Duet *duet_new(const Session *session, const Table *table, const Question *question, GError **err);
void duet_free(Duet *duet);

/* As it stands before the round. Every fifth is serial, and so are more while there is a doubt. */
bool duet_is_serial(const Duet *duet, Round round);
/* Whether the two are compared with each other, or with the same baseline. */
bool duet_joins(const Duet *duet, guint first, guint second);
/* Makes the runs at once; each names its variant. A single one has the machine to itself. */
bool duet_measure(Duet *duet, const GPtrArray *runs, int seed, GError **err);
/* Why the variants do not suit a duet, or NULL. Until the end, one odd run is not enough. */
char *duet_refusal(const Duet *duet, bool at_end);
