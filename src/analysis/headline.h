/* The one finding that a report opens with. */
#pragma once

#include "analysis/findings/findings.h"

void add_headline(Findings *findings);
