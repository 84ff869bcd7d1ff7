/* Builds a stage's candidates, and keeps those that need no runs out of its rounds. */
#pragma once

#include "run/session.h"
#include "search/proposal.h"

/* Adds to each candidate what its build made. Fails only if the baseline cannot be built. */
bool screen_candidates(Session *session, const SearchHistory *history, Proposal *proposal,
                       GError **err);
/* After the baseline has run: how much of a sample's output can show that it is wrong. */
void screen_tell_checks(const Session *session);
