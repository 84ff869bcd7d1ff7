/* A report's title, and its finding in a sentence. */
#pragma once

#include "report/composer.h"

void compose_headline(Composer *c);
