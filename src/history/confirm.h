/* Telling a commit's doing from a busy night, by running the commits around each step again. */
#pragma once

#include "history/trial.h"

/*
 * Confirms and narrows the steps, changes, suspects and blind spots that no earlier confirmation
 * has settled, and marks them. After an error, those that were done by then are still marked.
 */
bool history_confirm(History *history, const Entry *experiment, Trials *trials, GError **err);
