/* A series by its percentiles, with the tail drawn wide. */
#pragma once

#include "report/composer.h"

void compose_distributions(Composer *c);
