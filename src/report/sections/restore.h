/* The parts of a replay's section that tell of restored software. */
#pragma once

#include "report/composer.h"

/* With --restore=both: what changed the findings. */
void compose_cause(Composer *c);
/* Whether the recorded software ran, and how to get what did not. */
void compose_restore(Composer *c);
