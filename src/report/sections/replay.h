/* How a replay differs from its original, and the commands that replay a report. */
#pragma once

#include "report/composer.h"

void compose_replay(Composer *c);
void compose_replay_commands(Composer *c);
