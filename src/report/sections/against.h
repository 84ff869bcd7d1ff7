/* A metric of any kind, such as a rate, drawn against a size. */
#pragma once

#include "report/composer.h"

#define AGAINST_CHART "against"

void compose_against(Composer *c);
