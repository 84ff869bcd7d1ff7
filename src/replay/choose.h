/* Which of an entry's runs a replay repeats. */
#pragma once

#include "replay/replay.h"

/* The runs that the choice stands for: those of one plan, on one target. */
Table *replay_choose(Entry *experiment, const ReplayChoice *choice, GError **err);
