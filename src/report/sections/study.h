/* A plan's side-by-side table. */
#pragma once

#include "report/composer.h"

void compose_side_by_side(Composer *c);
