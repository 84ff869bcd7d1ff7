/* A variant that asked for a conda environment, and was seen to go round it. */
#pragma once

#include "analysis/findings/findings.h"

void warn_of_unused_environments(Findings *findings, const Table *table);
