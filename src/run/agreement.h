/*
 * Whether each variant prints what its baseline does. It must if the plan says so, and also where
 * only the compiler or its flags differ and the baseline prints the same in every run.
 * A plan may also name arrays that must agree.
 */
#pragma once

#include "analysis/question.h"
#include "plan/schedule.h"
#include "run/session.h"

typedef struct Agreement Agreement;

/* Journals that a run's output was wrong. */
typedef bool Disqualifier(void *data, guint variant, Round round, const char *difference,
                          GError **err);

/* The table has the session's variants, in order. */
Agreement *agreement_new(const Session *session, const Table *table, const Question *question,
                         Disqualifier *disqualify, void *data);
void agreement_free(Agreement *agreement);

bool agreement_has_checks(const Agreement *agreement);
/* Adds a digest of what the run printed to it, unless that would tell nothing new. */
void agreement_note_run(const Agreement *agreement, guint variant, Run *run);
/* Once all the variants have run in this round. */
bool agreement_check_round(const Agreement *agreement, Round round, GError **err);
void agreement_warn_of_silence(const Agreement *agreement, Round round);
/* After the last round, when it is known which baselines were steady. Adds `outputs_agree`. */
bool agreement_conclude(const Agreement *agreement, RecordingOutcome *outcome, GError **err);

/* Whether the variant's latest run was in this round, and went well. */
bool ran_well_in(const TableVariant *results, Round round);
