/* What went wrong, what should not be trusted, and the gate. */
#pragma once

#include "report/composer.h"

/* Failed variants, those without a counterpart, and the warnings. */
void compose_warnings(Composer *c);
/* What the reader of a report must know before trusting its headline. */
void compose_cautions(Composer *c);
void compose_gate(Composer *c);
