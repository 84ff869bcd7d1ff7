/* Metrics against epoch or step, in a report. */
#pragma once

#include "report/composer.h"

void compose_curves(Composer *c);
