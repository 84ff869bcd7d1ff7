/* The one finding that a report opens with. */
#pragma once

#include "analysis/evidence.h"

void add_headline(cJSON *findings);
