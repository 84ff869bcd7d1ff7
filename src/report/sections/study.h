/* A plan's side-by-side table, and the answers to its questions. */
#pragma once

#include "report/composer.h"

void compose_side_by_side(Composer *c);
void compose_answers(Composer *c);
