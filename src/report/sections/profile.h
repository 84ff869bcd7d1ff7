/* A report's flame graph, and its table of functions. */
#pragma once

#include "report/composer.h"

void compose_profile(Composer *c);
