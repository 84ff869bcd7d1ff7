/* Builds a stage's candidates, and keeps those that need no runs out of its rounds. */
#pragma once

#include "run/search/proposal.h"
#include "run/session.h"

/* Adds to each candidate what its build made. Fails only if the baseline cannot be built. */
bool screen_candidates(Session *session, const History *history, Proposal *proposal, GError **err);
