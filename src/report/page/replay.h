/* A plan's claims, a replay's conclusions, and the commands that replay what a report shows. */
#pragma once

#include "report/page/draft.h"

void add_replay_outcomes(Draft *draft);
void add_replay_commands(Draft *draft);
