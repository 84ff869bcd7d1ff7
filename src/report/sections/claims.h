/* A plan's claims, and what became of each. */
#pragma once

#include "report/composer.h"

void compose_claims(Composer *c);
