/*
 * What came of confirming an entry's steps. That, and the runs that it rests on, are in an
 * experiment of their own beside it, so that they are no part of its history.
 */
#pragma once

#include "analysis/findings/history.h"
#include "store/entry.h"

typedef struct {
    GPtrArray *confirmations; /* the latest last */
} Confirmations;
DECLARE_STRUCT(Confirmations, confirmations)

/* Where new ones go: in the entry's repo if that may be written to, and else in local. */
Cid *confirmations_cid(const Entry *experiment);
/* Never NULL. */
Confirmations *confirmations_load(const Entry *experiment);
/* Once that experiment has a recording. */
bool confirmations_add(const Entry *experiment, const Confirmation *confirmation, GError **err);
/* NULL if the list has none for this step. */
const Confirmation *confirmation_of(const GPtrArray *confirmations, const HistoryStep *step);
